#include "apriori/level.hpp"
#include "bindings/arrays.hpp"

namespace basketry::bindings {
namespace {

// A level, with the arrays that it reads.
struct BoundLevel {
  Input<Item> items;
  Input<Link> links;
  Level level;
};

void make_level(BoundLevel* bound, const Input<Item>& items, const Input<Link>& links,
                size_t length, size_t rows_before) {
  require(length > 0 && items.size() % length == 0 && links.size() == items.size() &&
              items.size() / length < kAnyItem && rows_before < kAnyItem,
          "there must be whole itemsets, and a link for each item");
  Level level = without_gil([&] {
    return Level(as_span(items), within(as_span(links), 0, rows_before), length, rows_before);
  });
  new (bound) BoundLevel{items, links, std::move(level)};
}

auto join(const BoundLevel& bound, size_t begin, size_t end, size_t most) {
  require(begin <= end && end <= bound.level.size(), "rows are out of range");
  Candidates joined = without_gil([&] { return bound.level.join(begin, end, most); });
  return std::pair(to_array(std::move(joined.items)), to_array(std::move(joined.links)));
}

}  // namespace

void bind_apriori(nb::module_& module) {
  nb::class_<BoundLevel>(module, "Level").def("__init__", make_level).def("join", join);

  module.def("unite", [](const Input<Item>& left, const Input<Item>& right, size_t length) {
    require(length > 0 && left.size() % length == 0 && right.size() % length == 0,
            "there must be whole itemsets");
    return to_array(without_gil([&] { return unite(as_span(left), as_span(right), length); }));
  });
}

}  // namespace basketry::bindings
