#include "bindings/histories.hpp"

#include <cmath>

#include "histories/follows.hpp"
#include "histories/next_basket.hpp"

namespace basketry::bindings {

Histories as_histories(const HistoriesInput& input) {
  const auto& [starts, times, lists, item_count] = input;
  require(starts.size() > 0 && std::ranges::is_sorted(as_span(starts)) && item_count < kAnyItem / 2,
          "the customers' starts must rise");
  within(as_span(starts), 0, times.size() + 1);
  const Lists baskets = as_lists(lists, item_count);
  require(baskets.size == times.size(), "there must be a time for each basket");
  const Histories histories{starts.data(), starts.size() - 1, times.data(), baskets, item_count};
  for (size_t customer = 0; customer < histories.size; ++customer) {
    for (Offset at = starts(customer); at < starts(customer + 1); ++at) {
      require(at == starts(customer) || as_time(times(at)) > times(at - 1), "times must rise");
      as_time(times(at));
      require(std::ranges::adjacent_find(baskets[at], std::greater_equal()) == baskets[at].end(),
              "the items of a basket must rise");
    }
  }
  return histories;
}

namespace {

using ClockInput = std::tuple<Time, double, double>;
using ShopInput = std::tuple<ClockInput, double, Input<double>, Input<Item>, ListsInput,
                             Input<double>, Input<std::uint8_t>, bool, bool>;

Clock as_clock(const ClockInput& input) {
  const auto [now, short_half_life, long_half_life] = input;
  require(short_half_life > 0 && long_half_life > 0, "a half-life must be positive");
  return {as_time(now), short_half_life, long_half_life};
}

// Scores are sorted, so they must be numbers.
const double* finite(const Input<double>& values, size_t size) {
  const auto is_modest = [](double value) { return std::abs(value) < 1e30; };
  require(values.size() == size && std::ranges::all_of(as_span(values), is_modest),
          "some figures are missing, or not finite");
  return values.data();
}

Shop as_shop(const ShopInput& input, size_t items) {
  const auto& [clock, horizon, features, sold, lists, scores, is_offered, again, is_new] = input;
  const Lists companions = as_lists(lists, items);
  require(
      companions.size == items && is_offered.size() == items && horizon > 1e-12 && horizon < 1e30,
      "the shop's arrays differ in length");
  require(std::ranges::none_of(as_span(scores), [](double score) { return score < 0; }),
          "a companion's score is negative");
  return {as_clock(clock),
          horizon,
          finite(features, items * kItemFeatures),
          within(as_span(sold), 0, items),
          companions,
          finite(scores, lists.second.size()),
          is_offered.data(),
          again,
          is_new};
}

auto examples(const HistoriesInput& input, const ShopInput& shop, Time until) {
  Examples found = without_gil([&] {
    const Histories histories = as_histories(input);
    return examples_of(histories, as_shop(shop, histories.item_count), as_time(until));
  });
  return std::tuple(to_array(std::move(found.features)), to_array(std::move(found.weights)),
                    to_array(std::move(found.basket_sizes)));
}

auto best_next(const HistoriesInput& input, const ShopInput& shop, const Input<double>& weights,
               size_t top) {
  NextItems found = without_gil([&] {
    const Histories histories = as_histories(input);
    return next_items(histories, as_shop(shop, histories.item_count), finite(weights, kFeatures),
                      std::min(top, histories.item_count));
  });
  return std::tuple(to_arrays(std::move(found.items)), to_array(std::move(found.scores)),
                    to_array(std::move(found.counts)), to_array(std::move(found.last_times)),
                    to_array(std::move(found.reasons)));
}

auto transitions(const HistoriesInput& input, Time window, Offset begin, size_t most_items) {
  Transitions found = without_gil([&] {
    const Histories histories = as_histories(input);
    require(as_time(window) >= 0 && begin >= histories.starts[0], "a number is out of range");
    return transitions_of(histories, window, begin, most_items);
  });
  return std::pair(to_arrays(std::move(found.lists)), found.next);
}

auto sequels(const HistoriesInput& input, Time window, const ListsInput& lists,
             const Input<Time>& ends, const Input<double>& rates, const Input<Item>& rows) {
  Sequels found = without_gil([&] {
    const Histories histories = as_histories(input);
    const Lists pairs = as_lists(lists, histories.item_count);
    require(as_time(window) >= 0 && pairs.size == histories.item_count,
            "each item needs its pairs");
    require(rows.size() == pairs.size && std::ranges::is_sorted(as_span(ends)),
            "each item needs its row of rates, and the periods must rise");
    within(as_span(rows), 0, rates.size() / (ends.size() + 1));
    const Seasons seasons{as_span(ends), finite(rates, rates.size()), rows.data()};
    return sequels_of(histories, window, pairs, seasons);
  });
  return std::tuple(to_array(std::move(found.customers)), to_array(std::move(found.expected)),
                    to_array(std::move(found.seasonal)), to_array(std::move(found.squares)),
                    to_array(std::move(found.pairs)), to_array(std::move(found.gaps)));
}

}  // namespace

void bind_histories(nb::module_& module) {
  module.def("sum_items", [](const HistoriesInput& input, const ClockInput& clock) {
    return to_array(without_gil([&] { return sum_items(as_histories(input), as_clock(clock)); }));
  });
  module.def("examples", examples);
  module.def("next_items", best_next);
  module.def("transitions", transitions);
  module.def("sequels", sequels);
}

}  // namespace basketry::bindings
