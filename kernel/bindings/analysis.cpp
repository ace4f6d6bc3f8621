#include "bindings/arrays.hpp"
#include "rules/fisher.hpp"
#include "rules/redundancy.hpp"

namespace basketry::bindings {
namespace {

using Counts = Input<std::int64_t>;

auto p_values(const Counts& both, const Counts& left, const Counts& right, std::int64_t total) {
  require(left.size() == both.size() && right.size() == both.size(), "counts differ in number");
  return to_array(without_gil([&] {
    Buffer<double> values(both.size());
    for (size_t at = 0; at < values.size(); ++at) {
      const auto n = both.data()[at], a = left.data()[at], c = right.data()[at];
      require(n >= 0 && n <= std::min(a, c) && a <= total && c - n <= total - a,
              "no baskets could give these counts");
      values[at] = fisher_p(n, a, c, total);
    }
    return values;
  }));
}

auto redundant(const ListsInput& input, const Input<Item>& consequents, const Counts& counts,
               const Counts& antecedent_counts) {
  return to_array(without_gil([&] {
    const Lists antecedents = as_lists(input, kAnyItem);
    const size_t rules = antecedents.size;
    require(
        consequents.size() == rules && counts.size() == rules && antecedent_counts.size() == rules,
        "the columns of the rules differ in length");
    return find_redundant(antecedents, within(as_span(consequents), 0, rules),
                          {as_span(counts), as_span(antecedent_counts)});
  }));
}

}  // namespace

void bind_analysis(nb::module_& module) {
  module.def("fisher_p", p_values);
  module.def("find_redundant", redundant);
}

}  // namespace basketry::bindings
