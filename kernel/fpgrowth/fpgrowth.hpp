// FP-growth. The baskets go into a prefix tree. For each item, the paths above its nodes, cut down
// to the items that are frequent on them, make a conditional tree, which is mined in the same way.
//
// An item on every path is perfect, and is left out of the conditional tree. That covers the
// classic shortcut for a tree of a single path, where every item above a node is perfect.
#pragma once

#include "tree/target_filter.hpp"

namespace basketry {

void search_fpgrowth(Worker& worker, const TreeInput& input);

}  // namespace basketry
