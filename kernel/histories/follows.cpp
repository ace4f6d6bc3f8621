#include "histories/follows.hpp"

#include <cmath>
#include <vector>

namespace basketry {
namespace {

// The end of the baskets that follow one, where `end` is that of its customer's.
Offset end_of_window(const Histories& histories, Offset basket, Offset end, Time window) {
  if (window == 0) return std::min(basket + 2, end);
  const Time* const times = histories.times;
  return std::upper_bound(times + basket, times + end, times[basket] + window) - times;
}

// One customer's baskets, by item.
class Purchases {
 public:
  explicit Purchases(const Histories& histories)
      : histories_(histories), of_(histories.item_count) {}

  void read(Offset begin, Offset end) {
    for (Item item : items_) of_[item].clear();
    items_.clear();
    for (Offset basket = begin; basket < end; ++basket) {
      for (Item item : histories_.baskets[basket]) {
        if (of_[item].empty()) items_.push_back(item);
        of_[item].push_back(basket);
      }
    }
  }

  std::span<const Item> items() const { return items_; }
  std::span<const Offset> of(Item item) const { return of_[item]; }

 private:
  const Histories& histories_;
  std::vector<std::vector<Offset>> of_;
  std::vector<Item> items_;
};

// How many of a customer's windows would hold an item, if their baskets were shuffled.
class Shuffle {
 public:
  // Takes the number of baskets in each one's window.
  explicit Shuffle(std::span<const Offset> sizes)
      : windows_(std::ranges::max(sizes) + 1), hits_(sizes.size(), -1) {
    for (Offset size : sizes) ++windows_[size];
  }

  // For an item that is in `held` of the other baskets than the one that the window follows.
  double hits(size_t held) {
    if (hits_[held] >= 0) return hits_[held];
    const auto others = static_cast<double>(hits_.size() - 1);
    double missed = 1, sum = 0;
    for (size_t size = 1; size < windows_.size(); ++size) {
      missed *=
          std::max(1 - static_cast<double>(held) / (others + 1 - static_cast<double>(size)), 0.0);
      sum += windows_[size] * (1 - missed);
    }
    return hits_[held] = sum;
  }

 private:
  std::vector<double> windows_;  // by size
  std::vector<double> hits_;
};

// The number of baskets that follow each of a customer's.
std::vector<Offset> window_sizes(const Histories& histories, Offset begin, Offset end,
                                 Time window) {
  std::vector<Offset> sizes;
  for (Offset basket = begin; basket < end; ++basket) {
    sizes.push_back(end_of_window(histories, basket, end, window) - basket - 1);
  }
  return sizes;
}

// One customer's baskets, each weighted by an item's rate of sale in its period.
class SeasonalDraw {
 public:
  SeasonalDraw(std::span<const Time> times, std::span<const Time> ends) {
    for (Offset basket = 0; basket < std::ssize(times); ++basket) {
      const Offset period = std::ranges::lower_bound(ends, times[basket]) - ends.begin();
      if (runs_.empty() || runs_.back().period != period) runs_.push_back({period, basket});
      ++runs_.back().size;
      run_of_.push_back(runs_.size() - 1);
    }
  }

  void weigh(const double* rates) {
    total_ = 0;
    for (Run& run : runs_) {
      run.before = total_;
      run.weight = rates[run.period];
      total_ += run.weight * static_cast<double>(run.size);
    }
  }

  // That the `size` baskets after one hold the item, if `held` of all but that one are drawn by
  // their weights. With equal weights it is exact.
  double chance(Offset basket, Offset size, Offset held) const {
    const double rest = total_ - runs_[run_of_[basket]].weight;
    if (size == 0 || held == 0 || !(rest > 0)) return 0;
    const auto others = static_cast<double>(run_of_.size() - 1);
    const double share = (weight_through(basket + size) - weight_through(basket)) / rest;
    // The chance is symmetric in the two numbers, so the loop takes the smaller.
    const double marked =
        share * others * static_cast<double>(std::max(size, held)) / static_cast<double>(size);
    double missed = 1;
    for (Offset drawn = 0; drawn < std::min(size, held) && missed * kPartsOfOne > 1; ++drawn) {
      missed *= std::clamp(1 - marked / (others - static_cast<double>(drawn)), 0.0, 1.0);
    }
    return 1 - missed;
  }

 private:
  struct Run {  // the baskets of one period
    Offset period, first, size = 0;
    double before = 0, weight = 0;
  };

  double weight_through(Offset basket) const {
    const Run& run = runs_[run_of_[basket]];
    return run.before + run.weight * static_cast<double>(basket + 1 - run.first);
  }

  std::vector<Run> runs_;
  std::vector<size_t> run_of_;
  double total_ = 0;
};

}  // namespace

Transitions transitions_of(const Histories& histories, Time window, Offset begin,
                           size_t most_items) {
  Transitions found{{}, begin};
  Buffer<Item>& items = found.lists.values;
  std::vector<Offset> last_basket(histories.item_count, -1);
  const Offset* const last = histories.starts + histories.size;
  for (Offset& basket = found.next; basket < *last && items.size() < most_items; ++basket) {
    const Offset of_customer = *std::upper_bound(histories.starts, last, basket);
    const Offset end = end_of_window(histories, basket, of_customer, window);
    if (end == basket + 1) continue;
    items.append(histories.baskets[basket]);
    const size_t own = items.size();
    for (Offset later = basket + 1; later < end; ++later) {
      for (Item item : histories.baskets[later]) {
        if (std::exchange(last_basket[item], basket) == basket) continue;
        items.push_back(static_cast<Item>(histories.item_count) + item);
      }
    }
    std::sort(items.begin() + own, items.end());
    found.lists.close_list();
  }
  return found;
}

Sequels sequels_of(const Histories& histories, Time window, Lists pairs, Seasons seasons) {
  const size_t size = pairs.offsets[pairs.size];
  Sequels found{{size, 0}, {size, 0}, {size, 0}, {size, 0}, {}, {}};
  Purchases purchases(histories);
  const Time* const times = histories.times;
  for (size_t customer = 0; customer < histories.size; ++customer) {
    const Offset begin = histories.starts[customer], end = histories.starts[customer + 1];
    if (end - begin < 2) continue;
    purchases.read(begin, end);
    const std::vector<Offset> windows = window_sizes(histories, begin, end, window);
    Shuffle shuffle(windows);
    SeasonalDraw draw({times + begin, times + end}, seasons.ends);
    for (Item x : purchases.items()) {
      for (Offset pair = pairs.offsets[x]; pair < pairs.offsets[x + 1]; ++pair) {
        const Item y = pairs.values[pair];
        const std::span<const Offset> with_y = purchases.of(y);
        if (with_y.empty()) continue;
        draw.weigh(seasons.rates +
                   static_cast<size_t>(seasons.rows[y]) * (seasons.ends.size() + 1));
        double seen = 0, expected = 0, seasonal = 0;
        auto next = with_y.begin();
        for (Offset basket : purchases.of(x)) {
          next = std::upper_bound(next, with_y.end(), basket);
          const Offset held = std::ssize(with_y) - (next != with_y.begin() && next[-1] == basket);
          expected += shuffle.hits(held) / static_cast<double>(windows.size());
          seasonal += draw.chance(basket - begin, windows[basket - begin], held);
          if (next == with_y.end() || *next - basket > windows[basket - begin]) continue;
          ++seen;
          found.pairs.push_back(pair);
          found.gaps.push_back(times[*next] - times[basket]);
        }
        found.customers[pair] += seen > 0;
        found.expected[pair] += std::llround(expected * kPartsOfOne);
        found.seasonal[pair] += std::llround(seasonal * kPartsOfOne);
        found.squares[pair] += std::llround((seen - seasonal) * (seen - seasonal) * kPartsOfOne);
      }
    }
  }
  return found;
}

}  // namespace basketry
