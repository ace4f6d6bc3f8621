#include "apriori/level.hpp"

#include <numeric>

namespace basketry {

Level::Level(std::span<const Item> items, std::span<const Link> links, size_t length,
             size_t rows_before)
    : items_(items.data()),
      links_(links.data()),
      length_(length),
      last_items_(items.size() / length),
      sibling_starts_(rows_before + 1) {
  for (size_t row = 0; row < size(); ++row) {
    const size_t last = (row + 1) * length - 1;
    last_items_[row] = items[last];
    ++sibling_starts_[links[last] + 1];
  }
  std::partial_sum(sibling_starts_.begin(), sibling_starts_.end(), sibling_starts_.begin());
}

// Whether every range has a row that ends with the item. If so, each is left at that row.
bool Level::advance_to(std::span<Siblings> ranges, Item item) const {
  for (Siblings& range : ranges) {
    while (range.next < range.end && last_items_[range.next] < item) ++range.next;
    if (range.next == range.end || last_items_[range.next] != item) return false;
  }
  return true;
}

Candidates Level::join(size_t begin, size_t end, size_t most) const {
  Candidates joined;
  std::vector<Siblings> ranges(length_ - 1);
  for (size_t row = begin; row < end && joined.items.size() / (length_ + 1) <= most; ++row) {
    const Link* const links = links_ + row * length_;
    const size_t siblings_end = sibling_starts_[links[length_ - 1] + 1];
    if (row + 1 >= siblings_end) continue;
    for (size_t without = 0; without + 1 < length_; ++without) {
      ranges[without] = {sibling_starts_[links[without]], sibling_starts_[links[without] + 1]};
    }
    for (size_t sibling = row + 1; sibling < siblings_end; ++sibling) {
      if (!advance_to(ranges, last_items_[sibling])) continue;
      const size_t start = joined.items.size();
      joined.items.resize(start + length_ + 1);
      joined.links.resize(start + length_ + 1);
      *std::copy_n(items_ + row * length_, length_, &joined.items[start]) = last_items_[sibling];
      Link* link = &joined.links[start];
      for (Siblings& range : ranges) *link++ = range.next++;
      link[0] = static_cast<Link>(sibling);
      link[1] = static_cast<Link>(row);
    }
  }
  return joined;
}

Buffer<Item> unite(std::span<const Item> left, std::span<const Item> right, size_t length) {
  Buffer<Item> united;
  united.reserve(left.size() + right.size());
  while (!left.empty() && !right.empty()) {
    const auto order = std::lexicographical_compare_three_way(
        left.begin(), left.begin() + length, right.begin(), right.begin() + length);
    united.append((order <= 0 ? left : right).first(length));
    if (order <= 0) left = left.subspan(length);
    if (order >= 0) right = right.subspan(length);
  }
  united.append(left);
  united.append(right);
  return united;
}

}  // namespace basketry
