#include "auto/auto.hpp"
#include "bindings/arrays.hpp"

namespace basketry::bindings {
namespace {

using namespace nb::literals;

// A running search, with the arrays that it reads.
struct Search {
  std::vector<RowsInput> input;
  Team team;

  Search(std::vector<RowsInput> baskets, const Query& query, int threads, Team::Root root)
      : input(std::move(baskets)), team(query, threads, std::move(root)) {}
};

Target target_named(const std::string& name) {
  if (name == "all") return Target::kAll;
  if (name == "closed") return Target::kClosed;
  require(name == "maximal", "unknown target");
  return Target::kMaximal;
}

void make_query(Query* query, const Input<Item>& labels, Count min_count, const std::string& target,
                int min_length, int max_length, bool longest_only, bool listing) {
  require(min_count > 0 && min_length > 0 && max_length > 0, "bounds must be positive");
  new (query) Query{min_count,
                    target_named(target),
                    min_length,
                    max_length,
                    longest_only,
                    listing,
                    {labels.data(), labels.data() + labels.size()}};
}

std::vector<Share> as_shares(const std::vector<std::tuple<Item, int, int>>& input) {
  std::vector<Share> shares;
  for (const auto& [item, part, parts] : input) {
    require(part >= 0 && part < parts && parts <= 1 << 20, "a share's part is out of range");
    shares.push_back({item, part, parts});
  }
  return shares;
}

Search* search_auto(std::vector<RowsInput> baskets, const Query& query, int threads,
                    const std::optional<std::vector<std::tuple<Item, int, int>>>& shares,
                    const std::string& instruction_set) {
  require(threads > 0, "there must be a thread");
  AutoInput input{without_gil([&] { return as_baskets(baskets, query.labels.size()); }), {}};
  if (shares) input.shares = as_shares(*shares);
  const auto search = variant_named(instruction_set).search;
  return new Search(std::move(baskets), query, threads,
                    [search, input = std::move(input)](Worker& worker) { search(worker, input); });
}

nb::object next_chunk(Search& search, int milliseconds) {
  auto chunk = without_gil(
      [&] { return search.team.outlet().next(std::chrono::milliseconds(milliseconds)); });
  if (!chunk) return nb::none();
  return nb::make_tuple(to_arrays(std::move(chunk->itemsets)), to_array(std::move(chunk->counts)));
}

auto families(Search& search) {
  std::vector<std::tuple<int, int, std::uint64_t>> entries;
  for (const auto& [shape, number] : search.team.outlet().census()) {
    entries.emplace_back(shape.first, shape.second, number);
  }
  return entries;
}

}  // namespace

void bind_search(nb::module_& module) {
  module.def("instruction_sets", [] {
    std::vector<std::string> names;
    for (const Variant& variant : usable_variants()) names.emplace_back(variant.name);
    return names;
  });

  nb::class_<Query>(module, "Query")
      .def("__init__", make_query, nb::kw_only(), "labels"_a, "min_count"_a, "target"_a,
           "min_length"_a, "max_length"_a, "longest_only"_a, "listing"_a);

  nb::class_<Search>(module, "Search")
      .def("next", next_chunk)
      .def("drained", [](Search& search) { return search.team.outlet().drained(); })
      .def("families", families)
      .def("cancel", [](Search& search) { search.team.outlet().cancel(); });

  module.def("search_auto", search_auto, "baskets"_a, "query"_a, "threads"_a, "shares"_a.none(),
             "instruction_set"_a);
}

}  // namespace basketry::bindings
