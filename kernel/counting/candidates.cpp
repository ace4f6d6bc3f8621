#include "counting/candidates.hpp"

#include <bit>
#include <functional>

namespace basketry {
namespace {

class CandidateCounter {
 public:
  CandidateCounter(const Occurrences& baskets, Lists candidates)
      : baskets_(baskets),
        candidates_(candidates),
        bitmap_of_(baskets.item_count()),
        flags_of_(baskets.item_count()) {}

  // Calls visit(index, rows, left, right, words) for each candidate. `rows` are the baskets of its
  // first item, and those that hold all of it are flagged in both bitmaps.
  template <class Visit>
  void for_each(const Visit& visit) {
    for (size_t index = 0; index < candidates_.size; ++index) {
      if (candidates_[index].empty()) throw std::invalid_argument("a candidate is empty");
    }
    for (size_t begin = 0, end = 0; begin < candidates_.size; begin = end) {
      while (end < candidates_.size && candidates_[end][0] == candidates_[begin][0]) ++end;
      with_first_item(begin, end, visit);
    }
  }

 private:
  // The candidates in [begin, end) all have the same first item.
  template <class Visit>
  void with_first_item(size_t begin, size_t end, const Visit& visit) {
    const std::span<const std::uint32_t> rows = baskets_.of(candidates_[begin][0]);
    write_bitmaps(rows, number_items(begin, end));
    std::span<const Item> prefix;
    for (size_t index = begin; index < end; ++index) {
      const std::span<const Item> items = candidates_[index];
      const Word* const last = bitmap(items.back());
      if (items.size() == 1) {
        visit(index, rows, last, last, words_);
        continue;
      }
      intersect_prefix(items.first(items.size() - 1), prefix);
      prefix = items.first(items.size() - 1);
      visit(index, rows, prefix_bitmap(prefix.size()), last, words_);
    }
    for (Item item : numbered_) bitmap_of_[item] = 0;
  }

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
    if (longest == 1) {
      std::fill_n(bitmaps_.begin(), words_, ~Word{0});
      if (words_ > 0) bitmaps_[words_ - 1] >>= words_ * kWordBits - rows.size();
      return;
    }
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
  Buffer<std::int64_t> counts(candidates.size);
  CandidateCounter(baskets, candidates)
      .for_each([&](size_t index, auto, const Word* left, const Word* right, size_t words) {
        counts[index] = count_common(left, right, words);
      });
  return counts;
}

Buffer<std::int64_t> count_candidates_by_stratum(const Occurrences& baskets, Lists candidates,
                                                 const std::int32_t* stratum_of, size_t strata) {
  Buffer<std::int64_t> counts(candidates.size * strata, 0);
  CandidateCounter(baskets, candidates)
      .for_each([&](size_t index, auto rows, const Word* left, const Word* right, size_t words) {
        std::int64_t* const own = &counts[index * strata];
        for (size_t word = 0; word < words; ++word) {
          for (Word flags = left[word] & right[word]; flags != 0; flags &= flags - 1) {
            ++own[stratum_of[rows[word * kWordBits + std::countr_zero(flags)]]];
          }
        }
      });
  return counts;
}

}  // namespace basketry
