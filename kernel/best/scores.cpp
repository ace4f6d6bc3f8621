#include "best/scores.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "best/tail.hpp"

namespace basketry {
namespace {

constexpr std::int64_t kRoundedDenominator = std::int64_t{1} << 30;

// One rule's counts at a time, by subset and by the strata in which baskets are compared.
class RuleCounts {
 public:
  explicit RuleCounts(const SubsetCounts& subsets)
      : subsets_(subsets), whole_((size_t{1} << subsets.length) - 1), columns_(subsets.strata) {
    // Each size gets free columns to its left, for the smaller sizes that its baskets may move to.
    const auto room = static_cast<std::int64_t>(subsets.length) + 1;
    for (size_t stratum = 0; stratum < subsets.strata; ++stratum) {
      const std::span<const std::int64_t> sizes = subsets.sizes;
      if (sizes.empty()) {
        ++width_;
      } else {
        width_ += stratum == 0 ? room : std::min(sizes[stratum] - sizes[stratum - 1], room);
      }
      columns_[stratum] = width_ - 1;
    }
    counts_.resize(width_ << subsets.length);
    tables_.resize(width_);
  }

  void load(size_t rule) {
    std::ranges::fill(counts_, 0);
    for (size_t subset = 0; subset <= whole_; ++subset) {
      const std::int64_t row = subsets_.rows[rule << subsets_.length | subset];
      for (size_t stratum = 0; stratum < subsets_.strata; ++stratum) {
        of(subset)[columns_[stratum]] = subsets_.counts[row * subsets_.strata + stratum];
      }
    }
    if (!subsets_.sizes.empty()) leave_antecedent_out_of_sizes();
  }

  size_t antecedent() const { return whole_ - 1; }
  size_t width() const { return width_; }

  // For each stratum, the baskets that hold the subset `simpler` of the antecedent, split by the
  // rest of it and by the consequent. The tables last until the next call.
  std::span<const Table> tables(size_t simpler) {
    for (size_t at = 0; at < width_; ++at) {
      const Table table =
          Table::of(of(whole_)[at], of(antecedent())[at], of(simpler + 1)[at], of(simpler)[at]);
      if (!table.is_possible()) throw std::invalid_argument("no baskets could give these counts");
      tables_[at] = subsets_.apart ? Table{table.b, table.a, table.d, table.c} : table;
    }
    if (!subsets_.sizes.empty() && !subsets_.apart) join_sizes_without_comparison();
    return tables_;
  }

 private:
  // Where all the baskets of a size hold the antecedent, as when baskets come in a few fixed sizes,
  // they are compared with those one size larger, which understates the gain, or else one smaller.
  void join_sizes_without_comparison() {
    const auto has_others = [&](size_t at) {
      return at < width_ && tables_[at].c + tables_[at].d > 0;
    };
    for (size_t at = 0; at < width_; ++at) {
      const size_t beside = has_others(at + 1) ? at + 1 : at - 1;
      if (has_others(at) || !has_others(beside)) continue;
      tables_[beside].a += std::exchange(tables_[at].a, 0);
      tables_[beside].b += std::exchange(tables_[at].b, 0);
    }
  }

  std::int64_t* of(size_t subset) { return &counts_[subset * width_]; }

  // Inclusion and exclusion gives the baskets with exactly these items of the antecedent. They move
  // down by that many sizes, and are summed again.
  void leave_antecedent_out_of_sizes() {
    add_supersets(-1);
    for (size_t subset = 2; subset <= whole_; ++subset) {
      std::rotate(of(subset), of(subset) + std::popcount(subset >> 1), of(subset) + width_);
    }
    add_supersets(1);
  }

  void add_supersets(std::int64_t sign) {
    for (size_t item = 2; item < whole_; item *= 2) {
      for (size_t subset = 0; subset < whole_; ++subset) {
        if (subset & item) continue;
        for (size_t at = 0; at < width_; ++at) of(subset)[at] += sign * of(subset | item)[at];
      }
    }
  }

  const SubsetCounts& subsets_;
  const size_t whole_;
  std::vector<size_t> columns_;
  size_t width_ = 0;
  std::vector<std::int64_t> counts_;
  std::vector<Table> tables_;
};

// A table's gain is this over its total.
std::int64_t determinant(const Table& table) {
  return static_cast<std::int64_t>(table.a) * static_cast<std::int64_t>(table.d) -
         static_cast<std::int64_t>(table.b) * static_cast<std::int64_t>(table.c);
}

bool has_greater_confidence(const Table& left, const Table& right) {
  return static_cast<Word>(left.a + left.c) * static_cast<Word>(right.total()) >
         static_cast<Word>(right.a + right.c) * static_cast<Word>(left.total());
}

struct Gain {
  std::int64_t numerator;
  std::int64_t denominator;
  double baseline;
};

Gain exact_gain(RuleCounts& counts, bool apart) {
  Table best = counts.tables(0)[0];
  if (best.a + best.b == 0) return {0, 1, std::numeric_limits<double>::quiet_NaN()};
  for (size_t simpler = 2; simpler < counts.antecedent(); simpler += 2) {
    const Table table = counts.tables(simpler)[0];
    if (has_greater_confidence(table, best)) best = table;
  }
  const double with_consequent = apart ? best.b + best.d : best.a + best.c;
  return {determinant(best), static_cast<std::int64_t>(best.total()),
          with_consequent / best.total()};
}

Gain gain_within_strata(RuleCounts& counts, bool apart) {
  double least = std::numeric_limits<double>::infinity(), baseline = 0;
  for (size_t simpler = 0; simpler < counts.antecedent(); simpler += 2) {
    double gain = 0, expected = 0, baskets = 0;
    for (const Table& table : counts.tables(simpler)) {
      const double with_antecedent = table.a + table.b;
      if (with_antecedent == 0) continue;
      gain += static_cast<double>(determinant(table)) / table.total();
      expected += with_antecedent * (apart ? table.b + table.d : table.a + table.c) / table.total();
      baskets += with_antecedent;
    }
    if (baskets == 0) return {0, 1, std::numeric_limits<double>::quiet_NaN()};
    if (gain < least) least = gain, baseline = expected / baskets;
  }
  return {std::llround(least * kRoundedDenominator), kRoundedDenominator, baseline};
}

}  // namespace

Gains gains_of(const SubsetCounts& subsets) {
  RuleCounts counts(subsets);
  Gains gains;
  for (size_t rule = 0; rule < subsets.rules(); ++rule) {
    counts.load(rule);
    const Gain gain = counts.width() == 1 ? exact_gain(counts, subsets.apart)
                                          : gain_within_strata(counts, subsets.apart);
    gains.numerators.push_back(gain.numerator);
    gains.denominators.push_back(gain.denominator);
    gains.baselines.push_back(gain.baseline);
  }
  return gains;
}

Buffer<double> log_p_values_of(const SubsetCounts& subsets, double limit) {
  RuleCounts counts(subsets);
  Buffer<double> values(subsets.rules(), -std::numeric_limits<double>::infinity());
  for (size_t rule = 0; rule < subsets.rules(); ++rule) {
    counts.load(rule);
    for (size_t item = 2; item <= counts.antecedent() && values[rule] <= limit; item *= 2) {
      const double value = log_upper_tail(counts.tables(counts.antecedent() - item));
      values[rule] = std::max(values[rule], value);
    }
  }
  return values;
}

}  // namespace basketry
