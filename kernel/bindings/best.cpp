#include <bit>
#include <functional>
#include <numeric>

#include "best/scores.hpp"
#include "best/search.hpp"
#include "best/subsets.hpp"
#include "bindings/arrays.hpp"

namespace basketry::bindings {
namespace {

using Numbers = Input<std::int64_t>;
template <class Value>
using Matrix = nb::ndarray<const Value, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

using RulesInput = std::tuple<Matrix<Item>, Numbers, Numbers, Numbers, Input<double>>;
using NeedsInput = std::tuple<Input<double>, std::int64_t, double, double>;
using SubsetsInput = std::tuple<Matrix<std::int64_t>, Matrix<std::int64_t>, Numbers, bool>;

constexpr size_t kAnyCount = kMostScoredBaskets + size_t{1};
constexpr size_t kMostMaskedItems = 62;

// Checked once, since the threads each take a small piece of the work on the same rules.
struct HeldRules {
  RulesInput input;
  std::pair<ListsInput, Numbers> pairs_input;
  CountedRules rules;
  size_t size;
  KnownPairs pairs;
};

void make_rules(HeldRules* held, const RulesInput& input, const ListsInput& partners,
                const Numbers& pair_counts) {
  const auto& [items, counts, antecedent_counts, neither, confidences] = input;
  const size_t size = items.shape(0), length = items.shape(1);
  require(length > 0 && counts.size() == size && antecedent_counts.size() == size &&
              neither.size() == size && confidences.size() == size,
          "the columns of the rules differ in length");
  require(partners.first.size() > 0 && pair_counts.size() == partners.second.size(),
          "there must be a count for each pair");
  const size_t item_count = partners.first.size() - 1;
  const CountedRules rules{within<Item>({items.data(), items.size()}, 0, item_count).data(),
                           length,
                           within(as_span(counts), 0, kAnyCount).data(),
                           within(as_span(antecedent_counts), 0, kAnyCount).data(),
                           within(as_span(neither), 0, kAnyCount).data(),
                           confidences.data()};
  const KnownPairs pairs{as_lists(partners, item_count), pair_counts.data()};
  new (held) HeldRules{input, {partners, pair_counts}, rules, size, pairs};
}

Needs as_needs(const NeedsInput& input, const HeldRules& held) {
  const auto& [gains, count, log_p, longer_log_p] = input;
  require(gains.size() == held.pairs.partners.size, "there must be a gain for each item");
  return {gains.data(), count, log_p, longer_log_p};
}

auto join_rules(const HeldRules& held, const Numbers& lefts, const Numbers& ends,
                const NeedsInput& needs) {
  require(ends.size() == lefts.size(), "there must be an end for each row");
  Parents parents = without_gil([&] {
    return join_siblings(held.rules, within(as_span(lefts), 0, held.size),
                         within(as_span(ends), 0, held.size + 1).data(), held.pairs,
                         as_needs(needs, held));
  });
  return std::pair(to_array(std::move(parents.left)), to_array(std::move(parents.right)));
}

auto bound_rules(const HeldRules& held, const Numbers& left, const Numbers& right,
                 const Numbers& counts, const Numbers& antecedent_counts, const NeedsInput& needs,
                 bool within_strata) {
  const size_t size = left.size();
  require(right.size() == size && counts.size() == size && antecedent_counts.size() == size,
          "the columns of the candidates differ in length");
  Bounds bounds = without_gil([&] {
    const CountedCandidates candidates{within(as_span(left), 0, held.size),
                                       within(as_span(right), 0, held.size).data(),
                                       within(as_span(counts), 0, kAnyCount).data(),
                                       within(as_span(antecedent_counts), 0, kAnyCount).data()};
    return bound_candidates(held.rules, candidates, as_needs(needs, held), within_strata);
  });
  return std::tuple(to_array(std::move(bounds.gains)), to_array(std::move(bounds.can_grow)),
                    to_array(std::move(bounds.neither)), to_array(std::move(bounds.confidences)));
}

auto subsets_of(const Matrix<Item>& rules, const Numbers& masks, int part, int parts) {
  const size_t length = rules.shape(1);
  require(length > 0 && length <= kMostMaskedItems, "the rules have too few or too many items");
  require(part >= 0 && part < parts, "there is no such part");
  Subsets subsets = without_gil([&] {
    return distinct_subsets(within<Item>({rules.data(), rules.size()}, 0, kAnyItem), length,
                            within(as_span(masks), 1, size_t{1} << length), part, parts);
  });
  return std::tuple(to_arrays(std::move(subsets.itemsets)), to_array(std::move(subsets.slots)),
                    to_array(std::move(subsets.rows)));
}

// Checks only the counts that these rules use, since the threads share one large table.
SubsetCounts as_subset_counts(const SubsetsInput& input) {
  const auto& [counts, rows, sizes, apart] = input;
  const size_t strata = counts.shape(1), subsets = rows.shape(1);
  require(subsets >= 4 && std::has_single_bit(subsets), "there must be a row for each subset");
  require(strata > 0 && (sizes.size() == 0 || sizes.size() == strata),
          "there must be a stratum, and a size for each or for none");
  require(std::ranges::adjacent_find(within(as_span(sizes), 0, kAnyItem), std::greater_equal<>()) ==
              as_span(sizes).end(),
          "the sizes must rise");
  const auto used = within<std::int64_t>({rows.data(), rows.size()}, 0, counts.shape(0));
  for (std::int64_t row : used) {
    const auto own = within<std::int64_t>({counts.data() + row * strata, strata}, 0, kAnyCount);
    require(std::accumulate(own.begin(), own.end(), std::int64_t{0}) <= kMostScoredBaskets,
            "a count is too large");
  }
  const auto length = static_cast<size_t>(std::countr_zero(subsets));
  return {counts.data(), strata, used, length, as_span(sizes), apart};
}

}  // namespace

void bind_best(nb::module_& module) {
  nb::class_<HeldRules>(module, "ParentRules")
      .def("__init__", make_rules)
      .def("join", join_rules)
      .def("bound", bound_rules);

  module.def("distinct_subsets", subsets_of);
  module.def("gains", [](const SubsetsInput& input) {
    Gains gains = without_gil([&] { return gains_of(as_subset_counts(input)); });
    return std::tuple(to_array(std::move(gains.numerators)),
                      to_array(std::move(gains.denominators)),
                      to_array(std::move(gains.baselines)));
  });
  module.def("gain_log_p_values", [](const SubsetsInput& input, double limit) {
    return to_array(without_gil([&] { return log_p_values_of(as_subset_counts(input), limit); }));
  });
}

}  // namespace basketry::bindings
