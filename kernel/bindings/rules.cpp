#include "rules/rules.hpp"

#include "bindings/arrays.hpp"

namespace basketry::bindings {
namespace {

struct Index {
  ListsInput input;
  ItemsetIndex index;
};

void make_index(Index* index, const ListsInput& itemsets) {
  new (index)
      Index{itemsets, without_gil([&] { return ItemsetIndex(as_lists(itemsets, kAnyItem)); })};
}

auto find_all(const Index& index, const ListsInput& input) {
  return to_array(without_gil([&] {
    const Lists wanted = as_lists(input, kAnyItem);
    Buffer<Offset> rows(wanted.size);
    for (size_t at = 0; at < wanted.size; ++at) rows[at] = index.index.find(wanted[at]);
    return rows;
  }));
}

auto find_subsets(const Index& index, const ListsInput& input) {
  Buffer<Offset> rows;
  without_gil([&] { index.index.find_subsets(as_lists(input, kAnyItem), false, rows); });
  return to_array(std::move(rows));
}

auto rules_of(const Index& index, const Input<std::int64_t>& counts, size_t begin,
              const Input<bool>& is_split, double min_confidence, int max_consequent) {
  const size_t rows = index.index.itemsets().size;
  require(counts.size() == rows && begin <= rows && is_split.size() <= rows - begin,
          "rows are out of range");
  RuleRows rules = without_gil([&] {
    return make_rules(index.index, counts.data(), begin, as_span(is_split),
                      {min_confidence, max_consequent});
  });
  return std::tuple(to_array(std::move(rules.itemsets)), to_array(std::move(rules.antecedents)),
                    to_array(std::move(rules.consequents)));
}

}  // namespace

void bind_rules(nb::module_& module) {
  nb::class_<Index>(module, "ItemsetIndex")
      .def("__init__", make_index)
      .def("find", find_all)
      .def("find_subsets", find_subsets)
      .def("rules", rules_of);

  module.def("rule_sides", [](const ListsInput& itemsets, int max_consequent) {
    return to_arrays(
        without_gil([&] { return rule_sides(as_lists(itemsets, kAnyItem), max_consequent); }));
  });
}

}  // namespace basketry::bindings
