#include "grouping/prefixes.hpp"

#include <bit>

#include "base/hash.hpp"
#include "lists/lists.hpp"

namespace basketry {
namespace {

ListsBuilder groups_of_items(Lists items_of_groups, size_t item_count) {
  std::vector<Item> items, groups;
  for (size_t group = 0; group < items_of_groups.size; ++group) {
    items.insert(items.end(), items_of_groups[group].begin(), items_of_groups[group].end());
    groups.resize(items.size(), static_cast<Item>(group));
  }
  return group_lines(items, groups, item_count);
}

// Drops from a prefix the items that are partners of none of the group's items in it. Each of the
// group's items has a flag, and each item has the flags of those whose partner it is. Beyond 64
// items flags are shared, which only lets more through.
class PartnerFilter {
 public:
  PartnerFilter(std::span<const Item> own_items, Lists partners) : flags_(partners.size) {
    Word flag = 1;
    for (Item item : own_items) {
      flags_[item].own = flag;
      flags_[item].partner_of |= flag;
      for (Item partner : partners[item]) flags_[partner].partner_of |= flag;
      flag = std::rotl(flag, 1);
    }
  }

  // Returns the items to keep, which stay valid until the next call.
  std::span<const Item> apply(std::span<const Item> items) {
    Word present = 0;
    for (Item item : items) present |= flags_[item].own;
    kept_.reserve(items.size());
    Item* end = kept_.data();
    for (Item item : items) {
      *end = item;
      end += (flags_[item].partner_of & present) != 0;
    }
    return {kept_.data(), end};
  }

 private:
  struct Flags {
    Word own;
    Word partner_of;
  };

  std::vector<Flags> flags_;
  Buffer<Item> kept_;
};

class RowMerger {
 public:
  explicit RowMerger(size_t most_rows) : slots_(std::bit_ceil(most_rows + most_rows / 2 + 1)) {}

  // Returns the row's number.
  size_t add(std::span<const Item> row) {
    const auto hash = static_cast<std::uint32_t>(hash_items(row));
    const auto holds_another = [&](const Slot& slot) {
      return slot.row >= 0 &&
             (slot.hash != hash || !std::ranges::equal(merged.rows.view()[slot.row], row));
    };
    size_t index = hash & (slots_.size() - 1);
    while (holds_another(slots_[index])) index = (index + 1) & (slots_.size() - 1);
    if (slots_[index].row < 0) {
      slots_[index] = {hash, static_cast<std::int32_t>(merged.rows.size())};
      merged.rows.add_list(row);
      merged.weights.push_back(0);
    }
    ++merged.weights[slots_[index].row];
    return slots_[index].row;
  }

  MergedRows merged;

 private:
  struct Slot {
    std::uint32_t hash;
    std::int32_t row = -1;
  };

  std::vector<Slot> slots_;
};

// For each merged row, the items that all of its suffixes have.
class CommonSuffixes {
 public:
  // Rows are new in the order of their numbers.
  void add(size_t row, std::span<const Item> suffix) {
    if (row == ends_.size()) {
      items_.add_list(suffix);
      ends_.push_back(items_.offsets[row + 1]);
      return;
    }
    Item* const values = items_.values.data();
    const auto is_missing = [&](Item item) { return !std::ranges::binary_search(suffix, item); };
    ends_[row] =
        std::remove_if(values + items_.offsets[row], values + ends_[row], is_missing) - values;
  }

  ListsBuilder after(Lists prefixes) const {
    ListsBuilder rows;
    for (size_t row = 0; row < prefixes.size; ++row) {
      rows.values.append(prefixes[row]);
      rows.add_list(
          {items_.values.data() + items_.offsets[row], items_.values.data() + ends_[row]});
    }
    return rows;
  }

 private:
  ListsBuilder items_;
  std::vector<Offset> ends_;
};

}  // namespace

Prefixes::Prefixes(Lists baskets, size_t item_count, const ShardPlan& plan)
    : baskets_(baskets), plan_(plan), cuts_(plan.items_of_groups.size) {
  const ListsBuilder owners = groups_of_items(plan.items_of_groups, item_count);
  const Lists groups_of = owners.view();
  std::vector<size_t> last_basket(group_count(), baskets.size);
  for (std::uint32_t basket = 0; basket < baskets.size; ++basket) {
    const std::span<const Item> items = baskets[basket];
    const auto whole_length = static_cast<std::uint32_t>(items.size());
    for (std::uint32_t length = whole_length; length > 0; --length) {
      for (Item group : groups_of[items[length - 1]]) {
        if (std::exchange(last_basket[group], basket) == basket) continue;
        cuts_[group].push_back({basket, plan.suffix == Suffix::kWhole ? whole_length : length});
      }
    }
  }
}

MergedRows Prefixes::of(size_t group) const {
  const std::span<const Cut> cuts(cuts_[group].data(), cuts_[group].size());
  std::optional<PartnerFilter> filter;
  if (plan_.partners) filter.emplace(plan_.items_of_groups[group], *plan_.partners);
  RowMerger merger(cuts.size());
  CommonSuffixes suffixes;
  for (const Cut& cut : cuts) {
    std::span<const Item> basket = baskets_[cut.basket];
    if (plan_.suffix != Suffix::kCommonItems) basket = basket.first(cut.length);
    const Item last = basket[cut.length - 1];
    if (filter) basket = filter->apply(basket);
    if (plan_.suffix != Suffix::kCommonItems) {
      merger.add(basket);
      continue;
    }
    const auto suffix = std::ranges::upper_bound(basket, last);
    suffixes.add(merger.add({basket.begin(), suffix}), {suffix, basket.end()});
  }
  if (plan_.suffix == Suffix::kCommonItems)
    merger.merged.rows = suffixes.after(merger.merged.rows.view());
  return std::move(merger.merged);
}

}  // namespace basketry
