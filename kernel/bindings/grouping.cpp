#include "bindings/arrays.hpp"
#include "grouping/loads.hpp"
#include "grouping/prefixes.hpp"

namespace basketry::bindings {
namespace {

constexpr size_t kMostExactDouble = size_t{1} << 53;

// Prefixes, with the arrays that they read.
struct BoundPrefixes {
  std::tuple<ListsInput, ListsInput, std::optional<ListsInput>> input;
  Prefixes prefixes;
};

void make_prefixes(BoundPrefixes* bound, const ListsInput& baskets, size_t item_count,
                   const ListsInput& items_of_groups, const std::string& target,
                   const std::optional<ListsInput>& partners) {
  Prefixes prefixes = without_gil([&] {
    const Suffix suffix = target == "all"      ? Suffix::kNothing
                          : target == "closed" ? Suffix::kCommonItems
                                               : Suffix::kWhole;
    ShardPlan plan{as_lists(items_of_groups, item_count), suffix, std::nullopt};
    if (partners) {
      plan.partners = as_lists(*partners, item_count);
      require(plan.partners->size == item_count, "each item must have a list of partners");
    }
    return Prefixes(as_baskets({{baskets, std::nullopt}}, item_count).front(), item_count, plan);
  });
  new (bound) BoundPrefixes{{baskets, items_of_groups, partners}, std::move(prefixes)};
}

auto prefixes_of(const BoundPrefixes& bound, size_t group) {
  require(group < bound.prefixes.group_count(), "there is no such group");
  MergedRows merged = without_gil([&] { return bound.prefixes.of(group); });
  return std::pair(to_arrays(std::move(merged.rows)), to_array(std::move(merged.weights)));
}

auto loads_of(const ListsInput& sample, const Input<std::int64_t>& counts, std::int64_t min_count) {
  require(min_count > 0, "the least count must be positive");
  return to_array(without_gil([&] {
    const int item_count = static_cast<int>(counts.size());
    const Occurrences baskets(as_baskets({{sample, std::nullopt}}, item_count), item_count);
    return estimate_loads(baskets, within(as_span(counts), 0, kMostExactDouble), min_count);
  }));
}

}  // namespace

void bind_grouping(nb::module_& module) {
  nb::class_<BoundPrefixes>(module, "Prefixes")
      .def("__init__", make_prefixes, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("of", prefixes_of);
  module.def("estimate_loads", loads_of);
}

}  // namespace basketry::bindings
