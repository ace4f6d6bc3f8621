// Mining with N-lists, as in PrePost+ and HP-FIMBN. The baskets go into a prefix tree, once. The
// N-lists of pairs are read off the tree, and those of longer itemsets come from linear merges.
#pragma once

#include "tree/target_filter.hpp"

namespace basketry {

// HP-FIMBN's two optimisations. Neither changes the answer; each can be switched off to measure it.
struct Shortcuts {
  bool early_abandon = true;  // a merge stops once its count cannot reach the least count
  // An item that leaves the count unchanged is set aside, not branched on. The targets `closed`
  // and `maximal` always do so.
  bool superset_equivalence = true;
};

void search_nlist(Worker& worker, const TreeInput& input, Shortcuts shortcuts);

}  // namespace basketry
