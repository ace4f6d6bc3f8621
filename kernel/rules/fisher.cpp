#include "rules/fisher.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace basketry {
namespace {

constexpr double kNegligible = 1e-17;
constexpr int kLeastForStirling = 20;

// log(n!) less its large part, n log n - n. std::lgamma is not thread-safe.
double rest_of_log_factorial(double n) {
  static const auto of_few = [] {
    std::array<double, kLeastForStirling> rests{};
    for (int few = 1; few < kLeastForStirling; ++few) {
      double product = 1;
      for (double factor = 1; factor <= few; ++factor) product *= factor / few;
      rests[few] = std::log(product) + few;
    }
    return rests;
  }();
  if (n < kLeastForStirling) return of_few[static_cast<int>(std::max(n, 0.0))];
  const double square = n * n;
  const double series =
      1.0 / 12 - (1.0 / 360 - (1.0 / 1260 - 1 / (1680 * square)) / square) / square;
  return std::log(2 * std::numbers::pi * n) / 2 + series / n;
}

// n log(n / expected), where n is `excess` more than expected.
double log_ratio_term(double n, double expected, double excess) {
  if (n == 0) return 0;
  return n * (2 * n > expected ? std::log1p(excess / expected) : std::log(n / expected));
}

// The chance of the table [[a, b], [c, d]] and of all with a larger a and the same margins. The
// terms fall from the start, since a is past the mean.
double upper_tail(double a, double b, double c, double d) {
  const double log_first = log_probability({a, b, c, d});
  double sum = 0;
  for (double term = 1; term > kNegligible * sum; term *= b-- * c-- / (++a * ++d)) sum += term;
  return std::exp(log_first + std::log(sum));
}

}  // namespace

// The large parts of the nine factorials nearly cancel, so they are joined before they are summed.
// The sums are grouped so that swapping the two sides changes no digit.
double log_probability(const Table& table) {
  const auto [a, b, c, d] = table;
  const double total = table.total(), excess = (a * d - b * c) / total;
  const auto rest = rest_of_log_factorial;
  const auto cell = [&](double n, double row, double column, double more) {
    return log_ratio_term(n, row * column / total, more) + rest(n);
  };
  const double margins = (rest(a + b) + rest(c + d)) + (rest(a + c) + rest(b + d));
  const double alike = cell(a, a + b, a + c, excess) + cell(d, c + d, b + d, excess);
  const double unlike = cell(b, a + b, b + d, -excess) + cell(c, c + d, a + c, -excess);
  return margins - rest(total) - (alike + unlike);
}

double fisher_p(std::int64_t both, std::int64_t left, std::int64_t right, std::int64_t total) {
  const double a = both, b = left - a, c = right - a, d = total - a - b - c;
  if (a <= 0 || d <= 0) return 1;
  if (a * d > b * c) return std::min(upper_tail(a, b, c, d), 1.0);
  return 1 - upper_tail(b + 1, a - 1, d - 1, c + 1);
}

}  // namespace basketry
