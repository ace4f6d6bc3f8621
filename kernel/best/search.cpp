#include "best/search.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "rules/fisher.hpp"

namespace basketry {
namespace {

// Bounds are loosened by these, so that rounding never loses a rule.
constexpr double kGainSlack = 1e-12;  // for each basket of the rule
constexpr double kLogSlack = 1e-4;

double most_gain(double both, double neither) {
  return both > 0 && neither > 0 ? both * (neither / (both + neither) + kGainSlack) : 0;
}

// Whether 1 / C(both + neither, both) is small enough.
bool can_pass_test(double both, double neither, double log_p) {
  const double fewer = std::min(both, neither), more = std::max(both, neither);
  if (fewer * std::numbers::ln2 >= -log_p) return true;  // each factor below is at least 2
  double ways = 1;
  for (double factor = 1; factor <= fewer; ++factor) ways *= (more + factor) / factor;
  return std::log(ways) + kLogSlack >= -log_p;
}

bool can_enter(std::int64_t both, std::int64_t neither, double gain, std::int64_t count,
               double log_p) {
  const auto a = static_cast<double>(both), d = static_cast<double>(neither);
  return both >= count && both > 0 && neither > 0 && most_gain(a, d) >= gain &&
         can_pass_test(a, d, log_p);
}

// The baskets of a parent's antecedent, split by the item that the candidate adds and by y.
Table table_within(const CountedRules& parents, size_t row, std::int64_t count,
                   std::int64_t antecedent_count) {
  return Table::of(count, antecedent_count, parents.counts[row], parents.antecedent_counts[row]);
}

// A table's own probability is the first term of its tail, and quicker to find.
bool may_be_significant(const Table& table, double log_p) {
  return log_p >= 0 || log_probability(table) <= log_p + kLogSlack;
}

}  // namespace

Parents join_siblings(const CountedRules& rules, std::span<const std::int64_t> lefts,
                      const std::int64_t* ends, const KnownPairs& pairs, const Needs& needs) {
  const double log_p = std::max(needs.log_p, needs.longer_log_p);
  std::vector<std::int64_t> pair_counts(pairs.partners.size);
  Parents parents;
  for (size_t index = 0; index < lefts.size(); ++index) {
    const std::int64_t left = lefts[index];
    const double gain = needs.gains[rules.consequent(left)];
    if (!can_enter(rules.counts[left], rules.neither[left], gain, needs.count, log_p)) continue;
    const Item item = rules.last_item(left);
    const std::span<const Item> partners = pairs.partners[item];
    const std::int64_t* count = pairs.counts + pairs.partners.offsets[item];
    for (Item partner : partners) pair_counts[partner] = *count++;
    for (std::int64_t right = left + 1; right < ends[index]; ++right) {
      std::int64_t both = std::min(rules.counts[left], rules.counts[right]);
      if (!partners.empty()) both = std::min(both, pair_counts[rules.last_item(right)]);
      const std::int64_t neither = std::min(rules.neither[left], rules.neither[right]);
      if (!can_enter(both, neither, gain, needs.count, log_p)) continue;
      parents.left.push_back(left);
      parents.right.push_back(right);
    }
    for (Item partner : partners) pair_counts[partner] = 0;
  }
  return parents;
}

Bounds bound_candidates(const CountedRules& parents, const CountedCandidates& candidates,
                        const Needs& needs, bool within_strata) {
  const size_t size = candidates.left.size();
  Bounds bounds{Buffer<double>(size, 0.0), Buffer<std::uint8_t>(size, 0),
                Buffer<std::int64_t>(size, 0), Buffer<double>(size, 0.0)};
  for (size_t row = 0; row < size; ++row) {
    const std::int64_t left = candidates.left[row], right = candidates.right[row];
    const std::int64_t count = candidates.counts[row];
    const std::int64_t antecedent_count = candidates.antecedent_counts[row];
    const Table first = table_within(parents, left, count, antecedent_count);
    const Table second = table_within(parents, right, count, antecedent_count);
    if (!first.is_possible() || !second.is_possible()) {
      throw std::invalid_argument("no baskets could give these counts");
    }
    const std::int64_t neither = std::min({parents.neither[left], parents.neither[right],
                                           static_cast<std::int64_t>(std::min(first.d, second.d))});
    const double needed = needs.gains[parents.consequent(left)];
    if (count == 0) continue;

    const double baseline = std::max(parents.confidences[left], parents.confidences[right]);
    bounds.confidences[row] = std::max(baseline, first.a / (first.a + first.b));
    bounds.neither[row] = std::min(neither, antecedent_count - count);
    bounds.can_grow[row] =
        can_enter(count, bounds.neither[row], needed, needs.count, needs.longer_log_p);

    if (!can_enter(count, neither, needed, needs.count, needs.log_p)) continue;
    double gain = most_gain(first.a, static_cast<double>(neither));
    if (!within_strata) {
      gain = std::min(gain, first.a * (1 + kGainSlack) - (first.a + first.b) * baseline);
      if (gain < needed || gain <= 0 || !may_be_significant(first, needs.log_p) ||
          !may_be_significant(second, needs.log_p)) {
        continue;
      }
    }
    bounds.gains[row] = gain;
  }
  return bounds;
}

}  // namespace basketry
