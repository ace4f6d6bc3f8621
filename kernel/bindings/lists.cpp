#include "lists/lists.hpp"

#include "bindings/arrays.hpp"

namespace basketry::bindings {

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

  module.def("take_lists", [](const ListsInput& input, const Input<Offset>& positions) {
    return to_arrays(without_gil([&] {
      // Only the lists that are taken are checked, since a few are often taken from very many.
      const auto& [offsets, items] = input;
      require(offsets.size() > 0, "there are no offsets");
      const Lists lists{offsets.data(), items.data(), offsets.size() - 1};
      for (Offset position : within(as_span(positions), 0, lists.size)) {
        const Offset begin = lists.offsets[position], end = lists.offsets[position + 1];
        require(begin >= 0 && begin <= end && static_cast<size_t>(end) <= items.size(),
                "offsets must rise, and stay within the values");
      }
      return take_lists(lists, as_span(positions));
    }));
  });

  module.def("rank_lists", [](const ListsInput& lists) {
    return to_array(without_gil([&] { return rank_lists(as_lists(lists, kAnyItem)); }));
  });
}

}  // namespace basketry::bindings
