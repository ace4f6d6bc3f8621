#include "best/subsets.hpp"

#include <bit>
#include <limits>

namespace basketry {
namespace {

// Most comparisons are settled by `key`, which packs as many of the first items as fit.
struct Use {
  Word key;
  size_t list;
};

Item least_item(const Item* rule, Word mask) {
  Item least = std::numeric_limits<Item>::max();
  for (; mask != 0; mask &= mask - 1) least = std::min(least, rule[std::countr_zero(mask)]);
  return least;
}

Word key_of(std::span<const Item> items, size_t packed, int bits) {
  Word key = 0;
  for (size_t at = 0; at < packed; ++at) {
    key = key << bits | (at < items.size() ? static_cast<Word>(items[at]) + 1 : 0);
  }
  return key;
}

}  // namespace

Subsets distinct_subsets(std::span<const Item> rules, size_t length,
                         std::span<const std::int64_t> masks, int part, int parts) {
  Subsets subsets;
  ListsBuilder all;
  Item greatest = 0;
  std::int64_t slot = 0;
  for (const Item* rule = rules.data(); rule < rules.data() + rules.size(); rule += length) {
    for (size_t index = 0; index < masks.size(); ++index, ++slot) {
      Word mask = static_cast<Word>(masks[index]);
      if (least_item(rule, mask) % parts != part) continue;
      const size_t start = all.values.size();
      for (; mask != 0; mask &= mask - 1) all.values.push_back(rule[std::countr_zero(mask)]);
      std::sort(all.values.begin() + start, all.values.end());
      greatest = std::max(greatest, all.values.end()[-1]);
      all.close_list();
      subsets.slots.push_back(slot);
    }
  }

  const Lists lists = all.view();
  const int bits = static_cast<int>(std::bit_width(static_cast<Word>(greatest) + 1));
  const size_t packed = std::min<size_t>(length, kWordBits / bits);
  Buffer<Use> uses(lists.size);
  for (size_t list = 0; list < lists.size; ++list) {
    uses[list] = {key_of(lists[list], packed, bits), list};
  }
  const auto is_before = [&](const Use& left, const Use& right) {
    if (left.key != right.key || packed == length) return left.key < right.key;
    return std::ranges::lexicographical_compare(lists[left.list], lists[right.list]);
  };
  std::sort(uses.begin(), uses.end(), is_before);

  subsets.rows.resize(lists.size);
  for (size_t at = 0; at < uses.size(); ++at) {
    if (at == 0 || is_before(uses[at - 1], uses[at])) {
      subsets.itemsets.add_list(lists[uses[at].list]);
    }
    subsets.rows[uses[at].list] = static_cast<std::int64_t>(subsets.itemsets.size()) - 1;
  }
  return subsets;
}

}  // namespace basketry
