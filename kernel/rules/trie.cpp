#include "rules/trie.hpp"

#include <limits>
#include <utility>

namespace basketry {

SubsetTrie::SubsetTrie(size_t roots) : roots_(roots), edges_(16), has_children_(roots) {}

SubsetTrie::Node SubsetTrie::child_made(Node parent, Item item) {
  const Word key = key_of(parent, item);
  Edge& edge = edges_[slot_for(key)];
  if (edge.child != kNoNode) return edge.child;
  if (size() >= std::numeric_limits<Node>::max()) throw LimitError("there are too many rules");

  const auto child = static_cast<Node>(size());
  edge = {key, child};
  has_children_[parent] = true;
  has_children_.push_back(false);
  if (2 * (size() - roots_) > edges_.size()) {
    for (const Edge& old : std::exchange(edges_, std::vector<Edge>(2 * edges_.size()))) {
      if (old.child != kNoNode) edges_[slot_for(old.key)] = old;
    }
  }
  return child;
}

}  // namespace basketry
