#include "rules/fisher.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace basketry {
namespace {

constexpr double kNegligible = 1e-17;
constexpr double kLeastForStirling = 20;

// Large logarithms nearly cancel, so they need the extra digits. std::lgamma is not thread-safe.
long double log_factorial(double number) {
  const long double n = number;
  if (n < kLeastForStirling) {
    double product = 1;
    for (double factor = 2; factor <= number; ++factor) product *= factor;
    return std::log(product);
  }
  const double square = number * number;
  const double correction = (1.0 / 12 - (1.0 / 360 - 1.0 / (1260 * square)) / square) / number;
  return (n + 0.5L) * std::log(n) - n + std::log(2 * std::numbers::pi) / 2 + correction;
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

double log_probability(const Table& table) {
  const auto [a, b, c, d] = table;
  long double sum = -log_factorial(table.total());
  for (double margin : {a + b, c + d, a + c, b + d}) sum += log_factorial(margin);
  for (double cell : {a, b, c, d}) sum -= log_factorial(cell);
  return static_cast<double>(sum);
}

double fisher_p(std::int64_t both, std::int64_t left, std::int64_t right, std::int64_t total) {
  const double a = both, b = left - a, c = right - a, d = total - a - b - c;
  if (a <= 0 || d <= 0) return 1;
  if (a * d > b * c) return std::min(upper_tail(a, b, c, d), 1.0);
  return 1 - upper_tail(b + 1, a - 1, d - 1, c + 1);
}

}  // namespace basketry
