#include "tree/superset_check.hpp"

#include <bit>

namespace basketry {
namespace {

// As a signed tally, this stays below zero however many baskets are added to it.
constexpr Word kInItemset = Word{1} << (kWordBits - 1);

void mark_itemset(Worker& worker, Word mark) {
  for (Item item : worker.reporter.head()) worker.tallies[item] = mark;
  for (Item item : worker.reporter.perfect()) worker.tallies[item] = mark;
}

bool is_subset(const Word* part, const Word* whole, size_t words) {
  constexpr size_t kStride = 16;  // long enough for vectors, short enough to leave early
  for (size_t start = 0; start < words; start += kStride) {
    Word outside = 0;
    const size_t stop = std::min(words, start + kStride);
    for (size_t word = start; word < stop; ++word) outside |= part[word] & ~whole[word];
    if (outside) return false;
  }
  return true;
}

}  // namespace

SupersetCheck::SupersetCheck(Worker& worker, const Occurrences& baskets, Item top,
                             CountCommon count_common)
    : baskets_(baskets), top_(top), count_common_(count_common) {
  choose_items(worker);
  write_bitmaps(worker);
}

void SupersetCheck::choose_items(Worker& worker) {
  Word* const tallies = worker.tallies.data();
  Item* const items = worker.arena.take<Item>(baskets_.item_count() + 1);
  size_t seen = 0, kept = 0;
  baskets_.visit_each(baskets_.of(top_), [&](Occurrences::Basket basket) {
    count_ += basket.weight;
    for (Item item : basket.items()) {
      items[seen] = item;
      seen += tallies[item] == 0;
      tallies[item] += basket.weight;
    }
  });
  for (Item item : std::span(items, seen)) {
    const auto count = static_cast<Count>(std::exchange(tallies[item], 0));
    if (count < worker.query.min_count) continue;
    if (item <= top_ || count >= count_ / tuning::kExcludedBitmapOneIn) {
      items[kept++] = item;
    } else {
      most_without_bitmap_ = std::max(most_without_bitmap_, count);
    }
  }
  items_ = {items, kept};
  std::ranges::sort(items_);
}

void SupersetCheck::write_bitmaps(Worker& worker) {
  words_ = words_for(count_);
  rows_ = worker.arena.take<std::uint32_t>(count_);
  // Items without a bitmap all write to a first one that nobody reads.
  Word* const cleared = worker.arena.take_cleared<Word>(words_ * (items_.size() + 1));
  bitmaps_ = cleared + words_;
  Word* const start_of = worker.tallies.data();
  for (size_t place = 0; place < items_.size(); ++place) {
    start_of[items_[place]] = (place + 1) * words_;
  }
  Count flag = 0;
  for (std::uint32_t row : baskets_.of(top_)) {
    const Occurrences::Basket& basket = baskets_.basket(row);
    std::fill_n(rows_ + flag, basket.weight, row);
    for (const Count end = flag + basket.weight; flag < end;) {
      const int run = std::min(end - flag, kWordBits - flag % kWordBits);
      const Word flags = ~Word{0} >> (kWordBits - run) << flag % kWordBits;
      for (Item item : basket.items()) cleared[start_of[item] + flag / kWordBits] |= flags;
      flag += run;
    }
  }
  for (Item item : items_) start_of[item] = 0;
}

const Word* SupersetCheck::bitmap_of(Item item) const {
  return bitmaps_ + (std::ranges::lower_bound(items_, item) - items_.begin()) * words_;
}

const Word* SupersetCheck::holding(Arena& arena, const Word* baskets, Item item) const {
  Word* const both = arena.take<Word>(words_);
  std::transform(baskets, baskets + words_, bitmap_of(item), both, std::bit_and<>());
  return both;
}

Count SupersetCheck::narrow(Arena& arena, const Word*& baskets, std::span<const Item> items,
                            Count least) const {
  Word* const narrowed = arena.take<Word>(words_);
  Count count = 0;
  for (size_t index = items.size(); index-- > 0;) {  // the rarest first, to stop soonest
    const Word* const bitmap = bitmap_of(items[index]);
    count = count_common_(baskets, bitmap, words_);
    if (count < least) break;
    std::transform(baskets, baskets + words_, bitmap, narrowed, std::bit_and<>());
    baskets = narrowed;
  }
  return count;
}

bool SupersetCheck::has_excluded_item(Worker& worker, const Word* baskets, Count count,
                                      Count least) const {
  mark_itemset(worker, kInItemset);
  const bool found = least > most_without_bitmap_ ? search_bitmaps(worker, baskets, count, least)
                                                  : search_baskets(worker, baskets, count, least);
  mark_itemset(worker, 0);
  return found;
}

bool SupersetCheck::search_bitmaps(Worker& worker, const Word* baskets, Count count,
                                   Count least) const {
  const Item last = worker.reporter.head().back();
  for (size_t place = items_.size(); place-- > 0 && items_[place] > last;) {
    if (worker.tallies[items_[place]] == kInItemset) continue;
    const Word* const bitmap = bitmaps_ + place * words_;
    if (least == count ? is_subset(baskets, bitmap, words_)
                       : count_common_(baskets, bitmap, words_) >= least) {
      return true;
    }
  }
  return false;
}

bool SupersetCheck::search_baskets(Worker& worker, const Word* baskets, Count count,
                                   Count least) const {
  const Arena::Scope scope(worker.arena);
  const Item last = worker.reporter.head().back();
  Word* const tallies = worker.tallies.data();
  Item* const seen = worker.arena.take<Item>(baskets_.item_count() + 1);
  size_t seen_size = 0;
  std::int64_t best = 0, unread = count;
  const auto undecided = [&] { return best < least && best + unread >= least; };
  for (size_t word = 0; word < words_ && undecided(); ++word) {
    for (Word flags = baskets[word]; flags && undecided(); flags &= flags - 1, --unread) {
      const auto items = baskets_.basket(rows_[word * kWordBits + std::countr_zero(flags)]).items();
      for (auto item = items.rbegin(); *item > last; ++item) {  // every basket holds `last`
        seen[seen_size] = *item;
        seen_size += tallies[*item] == 0;
        best = std::max(best, static_cast<std::int64_t>(++tallies[*item]));
      }
    }
  }
  for (Item item : std::span(seen, seen_size)) tallies[item] = 0;
  return best >= least;
}

}  // namespace basketry
