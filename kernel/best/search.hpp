// One step of the search for the rules of greatest gain: lengthen rules by an item, and bound them.
//
// A rule X -> y gains n(Xy) - n(X) * baseline, where the baseline is the greatest confidence of a
// rule Z -> y with fewer items. Rules that share y and all of X but its last item are siblings, and
// as in Eclat every longer rule comes from joining exactly one pair of siblings.
//
// The bounds. For an item x of X, the baskets that hold X without x form a table: a hold both x and
// y, b only x, c only y, and d neither.
//
//   gain  <=  (a d - b c) / (a + b + c + d)  <=  a d / (a + d)
//   p     >=  1 / C(a + d, a)
//
// The first is the gain over X without x. The second is p for b = c = 0, and p only rises with b or
// c. Both get worse as a or d falls, and adding items to X can only lower a and d. An added item
// has a table of its own, whose d is at most n(X) - n(Xy). So with the least of all these d, the
// bounds hold for every rule that adds to X.
//
// They hold within strata too. A sum of a d / (a + d) over the strata is at most that of the sums,
// since the function is concave and homogeneous. The tail of the sum is at least the product of the
// strata's tails, and a product of C(a + d, a) is at most that of the sums.
#pragma once

#include "base/buffer.hpp"

namespace basketry {

// Counted rules of one length, as columns.
struct CountedRules {
  const Item* items;  // `length` for each rule: the consequent, and then the antecedent
  size_t length;
  const std::int64_t* counts;
  const std::int64_t* antecedent_counts;
  const std::int64_t* neither;  // the least d that is known for any rule that adds to this one
  const double* confidences;    // the greatest that is known of this rule and the simpler ones

  Item consequent(size_t row) const { return items[row * length]; }
  Item last_item(size_t row) const { return items[row * length + length - 1]; }
};

// What a rule needs to enter the list.
struct Needs {
  const double* gains;  // for each consequent
  std::int64_t count;
  double log_p;         // at the length of the rules that are being made
  double longer_log_p;  // at the most lenient of the greater lengths
};

// The counts of pairs. An item's list holds every item that it may share a rule with, unless the
// list is empty, which says nothing.
struct KnownPairs {
  Lists partners;
  const std::int64_t* counts;  // beside the partners' values
};

// Each candidate is its left parent with the last item of its right parent added.
struct Parents {
  Buffer<std::int64_t> left;
  Buffer<std::int64_t> right;
};

// Joins each of the rows `lefts` with its later siblings, which end at `ends`. Leaves out the joins
// that the parents' counts already show to be hopeless.
Parents join_siblings(const CountedRules& rules, std::span<const std::int64_t> lefts,
                      const std::int64_t* ends, const KnownPairs& pairs, const Needs& needs);

struct CountedCandidates {
  std::span<const std::int64_t> left;
  const std::int64_t* right;
  const std::int64_t* counts;
  const std::int64_t* antecedent_counts;
};

struct Bounds {
  Buffer<double> gains;  // at least the candidate's own gain, or 0 if it cannot enter the list
  Buffer<std::uint8_t> can_grow;  // whether a rule that adds to it could
  Buffer<std::int64_t> neither;
  Buffer<double> confidences;
};

// Within strata a rule may gain more than it does in all baskets, so less can be concluded.
Bounds bound_candidates(const CountedRules& parents, const CountedCandidates& candidates,
                        const Needs& needs, bool within_strata);

}  // namespace basketry
