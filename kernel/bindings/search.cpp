#include <numeric>

#include "auto/auto.hpp"
#include "bindings/arrays.hpp"
#include "fpgrowth/fpgrowth.hpp"
#include "nlist/codes.hpp"
#include "nlist/nlist.hpp"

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

using SharesInput = std::optional<std::vector<std::tuple<Item, int, int>>>;

std::vector<Share> as_shares(const SharesInput::value_type& input, const Query& query) {
  std::vector<Share> shares;
  for (const auto& [item, part, parts] : input) {
    require(item >= 0 && item < query.item_count(), "a share's item is out of range");
    require(part >= 0 && part < parts && parts <= 1 << 20, "a share's part is out of range");
    shares.push_back({item, part, parts});
  }
  return shares;
}

std::vector<WeightedLists> baskets_for(const std::vector<RowsInput>& baskets, const Query& query) {
  return without_gil([&] { return as_baskets(baskets, query.labels.size()); });
}

Search* search_auto(std::vector<RowsInput> baskets, const Query& query, int threads,
                    const SharesInput& shares, const std::string& instruction_set) {
  AutoInput input{baskets_for(baskets, query), {}};
  if (shares) input.shares = as_shares(*shares, query);
  const auto search = variant_named(instruction_set).search;
  return new Search(std::move(baskets), query, threads,
                    [search, input = std::move(input)](Worker& worker) { search(worker, input); });
}

TreeInput tree_input(const std::vector<RowsInput>& baskets, const Query& query,
                     const SharesInput& shares, const std::string& instruction_set) {
  TreeInput input{baskets_for(baskets, query), {}, variant_named(instruction_set).count_common};
  if (!shares) {
    input.own_items.resize(query.item_count());
    std::iota(input.own_items.begin(), input.own_items.end(), 0);
    return input;
  }
  for (const Share& share : as_shares(*shares, query)) {
    require(share.parts == 1, "a tree search cannot split an item");
    input.own_items.push_back(share.item);
  }
  return input;
}

Search* start_fpgrowth(std::vector<RowsInput> baskets, const Query& query, int threads,
                       const SharesInput& shares, const std::string& instruction_set) {
  const TreeInput input = tree_input(baskets, query, shares, instruction_set);
  return new Search(std::move(baskets), query, threads,
                    [input](Worker& worker) { search_fpgrowth(worker, input); });
}

Search* start_nlist(std::vector<RowsInput> baskets, const Query& query, int threads,
                    const SharesInput& shares, const std::string& instruction_set,
                    bool early_abandon, bool superset_equivalence) {
  const TreeInput input = tree_input(baskets, query, shares, instruction_set);
  const Shortcuts shortcuts{early_abandon, superset_equivalence};
  return new Search(std::move(baskets), query, threads,
                    [input, shortcuts](Worker& worker) { search_nlist(worker, input, shortcuts); });
}

auto n_lists(const std::vector<RowsInput>& baskets, int item_count) {
  require(item_count >= 0, "the number of items is negative");
  Arena arena;
  const PrefixTree tree = tree_of(arena, as_baskets(baskets, item_count), item_count, [] {});
  const NodeNumber* post = post_order(arena, tree);
  std::vector<std::vector<std::tuple<NodeNumber, NodeNumber, Count>>> lists(item_count);
  for (Item item = 0; item < item_count; ++item) {
    for (NodeNumber node : tree.nodes_of(item)) {
      lists[item].emplace_back(node, post[node], tree.nodes[node].count);
    }
  }
  return lists;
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
      .def("task_seconds",
           [](Search& search) {
             const auto [longest, total] = search.team.task_seconds();
             return std::pair(longest, total);
           })
      .def("cancel", [](Search& search) { search.team.outlet().cancel(); });

  module.def("search_auto", search_auto, "baskets"_a, "query"_a, "threads"_a, "shares"_a.none(),
             "instruction_set"_a);
  module.def("search_fpgrowth", start_fpgrowth, "baskets"_a, "query"_a, "threads"_a,
             "shares"_a.none(), "instruction_set"_a);
  module.def("search_nlist", start_nlist, "baskets"_a, "query"_a, "threads"_a, "shares"_a.none(),
             "instruction_set"_a, "early_abandon"_a = true, "superset_equivalence"_a = true);
  module.def("n_lists", n_lists);
}

}  // namespace basketry::bindings
