// The default algorithm: a depth-first search that picks a new representation for each projection.
//
//   rows.hpp     sparse: each basket is a list of items
//   masks.hpp    up to 64 items: each basket is one word, and equal ones are merged
//   table.hpp    a few items: a counter for every subset
//   columns.hpp  dense: each item is a bitmap of baskets
//   words.hpp    up to 64 baskets: each item is one word
//
// A sparse branch reads its rows (sources.hpp) to count their items (survey.hpp), and again to
// write the projection (rewrite.hpp). input.hpp does the same for the whole input, in parts.
//
// A projection is the baskets that hold the current itemset, cut down to the items that are
// frequent, and not perfect, among them. Its first `tail` items may still be branched on. For
// `closed` and `maximal` it also keeps the rest, the *passed* items, up to `width`: they show from
// the data alone whether an itemset has a superset, so no thread needs another's results.
//
// The other headers in this folder are compiled once for each instruction set, by variant.cpp.
#pragma once

#include <string_view>

#include "search/team.hpp"

namespace basketry {

// Part of the itemsets whose least frequent item is `item`. The parts of an item deal out the
// second least frequent items in turn.
struct Share {
  Item item;
  int part;
  int parts;
};

struct AutoInput {
  std::vector<WeightedLists> baskets;        // each one ranks in rising order
  std::optional<std::vector<Share>> shares;  // what to find, if not everything
};

// What is compiled for each instruction set.
struct Variant {
  const char* name;
  void (*search)(Worker& worker, const AutoInput& input);
  CountCommon count_common;
};

// The variants that this processor can run, best first.
std::vector<Variant> usable_variants();

// Throws if this processor cannot run it.
Variant variant_named(std::string_view name);

// `pext` is microcode on AMD processors before Zen 3, and slower there than plain shifts.
extern const bool kSlowPext;

extern const Variant portable_variant, avx2_variant, avx512_variant;

}  // namespace basketry
