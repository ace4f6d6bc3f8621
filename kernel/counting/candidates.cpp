#include "counting/candidates.hpp"

#include <functional>

namespace basketry {
namespace {

class CandidateCounter {
 public:
  CandidateCounter(const Occurrences& baskets, Lists candidates, CountCommon count_common)
      : baskets_(baskets),
        candidates_(candidates),
        count_common_(count_common),
        bitmap_of_(baskets.item_count()),
        flags_of_(baskets.item_count()) {}

  // Counts the candidates in [begin, end), which all have the same first item.
  void count_with_first_item(size_t begin, size_t end, std::int64_t* counts) {
    const std::span<const std::uint32_t> rows = baskets_.of(candidates_[begin][0]);
    write_bitmaps(rows, number_items(begin, end));
    std::span<const Item> prefix;
    for (size_t index = begin; index < end; ++index) {
      const std::span<const Item> items = candidates_[index];
      if (items.size() == 1) {
        counts[index] = static_cast<std::int64_t>(rows.size());
        continue;
      }
      intersect_prefix(items.first(items.size() - 1), prefix);
      prefix = items.first(items.size() - 1);
      counts[index] = count_common_(prefix_bitmap(prefix.size()), bitmap(items.back()), words_);
    }
    for (Item item : numbered_) bitmap_of_[item] = 0;
  }

 private:
  // Numbers the candidates' items from 1, and returns the greatest length.
  size_t number_items(size_t begin, size_t end) {
    numbered_.clear();
    size_t longest = 0;
    for (size_t index = begin; index < end; ++index) {
      longest = std::max(longest, candidates_[index].size());
      for (Item item : candidates_[index]) {
        if (bitmap_of_[item] != 0) continue;
        numbered_.push_back(item);
        bitmap_of_[item] = numbered_.size();
      }
    }
    return longest;
  }

  void write_bitmaps(std::span<const std::uint32_t> rows, size_t longest) {
    constexpr size_t kSpareWords = kCacheLine / sizeof(Word);  // a vector may read past the end
    words_ = words_for(rows.size());
    prefixes_.resize(words_ * longest + kSpareWords);
    bitmaps_.resize(words_ * numbered_.size() + kSpareWords);
    if (longest == 1) return;
    for (size_t word = 0; word < words_; ++word) {
      const std::span<const std::uint32_t> rest = rows.subspan(word * kWordBits);
      gather_flags(rest.first(std::min<size_t>(rest.size(), kWordBits)));
      for (size_t place = 0; place < numbered_.size(); ++place) {
        bitmaps_[place * words_ + word] = flags_of_[numbered_[place]];
      }
    }
  }

  // Sets each numbered item's word to those of up to 64 rows that hold it. Other items' words are
  // written too, but never read.
  void gather_flags(std::span<const std::uint32_t> rows) {
    Word* const flags_of = flags_of_.data();
    for (Item item : numbered_) flags_of[item] = 0;
    Word flag = 1;
    baskets_.visit_each(rows, [&](Occurrences::Basket basket) {
      for (Item item : basket.items()) flags_of[item] |= flag;
      flag <<= 1;
    });
  }

  void intersect_prefix(std::span<const Item> prefix, std::span<const Item> previous) {
    const size_t shared = std::ranges::mismatch(prefix, previous).in1 - prefix.begin();
    for (size_t length = shared + 1; length <= prefix.size(); ++length) {
      const Word* last = bitmap(prefix[length - 1]);
      const Word* shorter = length == 1 ? last : prefix_bitmap(length - 1);
      std::transform(last, last + words_, shorter, prefix_bitmap(length), std::bit_and<>());
    }
  }

  const Word* bitmap(Item item) const { return &bitmaps_[(bitmap_of_[item] - 1) * words_]; }
  Word* prefix_bitmap(size_t length) { return &prefixes_[(length - 1) * words_]; }

  const Occurrences& baskets_;
  const Lists candidates_;
  const CountCommon count_common_;
  std::vector<size_t> bitmap_of_;
  std::vector<Word> flags_of_;
  std::vector<Item> numbered_;
  std::vector<Word> bitmaps_;
  std::vector<Word> prefixes_;
  size_t words_ = 0;
};

}  // namespace

Buffer<std::int64_t> count_candidates(const Occurrences& baskets, Lists candidates,
                                      CountCommon count_common) {
  for (size_t index = 0; index < candidates.size; ++index) {
    if (candidates[index].empty()) throw std::invalid_argument("a candidate is empty");
  }
  Buffer<std::int64_t> counts(candidates.size);
  CandidateCounter counter(baskets, candidates, count_common);
  for (size_t begin = 0, end = 0; begin < candidates.size; begin = end) {
    while (end < candidates.size && candidates[end][0] == candidates[begin][0]) ++end;
    counter.count_with_first_item(begin, end, counts.data());
  }
  return counts;
}

}  // namespace basketry
