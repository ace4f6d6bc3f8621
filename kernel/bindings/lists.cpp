#include "lists/lists.hpp"

#include "bindings/arrays.hpp"

namespace basketry::bindings {
namespace {

// Only the lists that are taken are checked, since a few are often taken from very many.
template <class Value, class Exposed = Value>
auto take(const std::pair<Input<Offset>, Input<Exposed>>& input, const Input<Offset>& positions) {
  return to_arrays(without_gil([&] {
    const auto& [offsets, values] = input;
    require(offsets.size() > 0, "there are no offsets");
    const ListsOf<Value> lists{offsets.data(), reinterpret_cast<const Value*>(values.data()),
                               offsets.size() - 1};
    const Offset last = lists.offsets[lists.size];
    bool is_sound = static_cast<size_t>(last) <= values.size();
    for (Offset position : within(as_span(positions), 0, lists.size)) {
      const Offset begin = lists.offsets[position], end = lists.offsets[position + 1];
      is_sound &= begin >= 0 && begin <= end && end <= last;
    }
    require(is_sound, "offsets must rise, and stay within the values");
    return take_lists(lists, as_span(positions));
  }));
}

}  // namespace

void bind_lists(nb::module_& module) {
  module.def("count_items", [](const ListsInput& baskets, size_t item_count) {
    return to_array(
        without_gil([&] { return count_items(as_lists(baskets, item_count), item_count); }));
  });

  module.def("recode", [](const ListsInput& baskets, const Input<Item>& codes) {
    return to_arrays(
        without_gil([&] { return recode(as_lists(baskets, codes.size()), as_span(codes)); }));
  });

  module.def("recode_as_sets",
             [](const ListsInput& baskets, const Input<Item>& codes, size_t code_count) {
               return to_arrays(without_gil([&] {
                 return recode_as_sets(as_lists(baskets, codes.size()),
                                       within(as_span(codes), kNoItem, code_count), code_count);
               }));
             });

  module.def("group_lines",
             [](const Input<Item>& baskets, const Input<Item>& items, size_t basket_count) {
               require(baskets.size() == items.size(), "there must be one basket for each item");
               return to_arrays(without_gil([&] {
                 return group_lines(within(as_span(baskets), kNoItem, basket_count), as_span(items),
                                    basket_count);
               }));
             });

  module.def(
      "flagged_positions", [](const nb::ndarray<const bool, nb::ndim<2>, nb::c_contig>& matrix) {
        require(matrix.shape(1) < kAnyItem, "the rows are too long");
        return to_arrays(without_gil(
            [&] { return flagged_positions(matrix.data(), matrix.shape(0), matrix.shape(1)); }));
      });

  module.def("take_lists", take<Item>);
  module.def("take_texts", take<char, std::uint8_t>);

  module.def("rank_lists", [](const ListsInput& lists) {
    return to_array(without_gil([&] { return rank_lists(as_lists(lists, kAnyItem)); }));
  });
}

}  // namespace basketry::bindings
