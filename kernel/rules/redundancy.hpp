// Finds the rules that a simpler rule makes redundant.
#pragma once

#include "base/buffer.hpp"

namespace basketry {

// Confidence as a fraction, so that ties are exact.
struct Confidences {
  std::span<const std::int64_t> counts;
  std::span<const std::int64_t> antecedent_counts;
};

// Flags each rule for which another has the same consequent, a smaller antecedent and as much
// confidence. The rules are distinct and come by rising length of antecedent; `consequents` numbers
// theirs from 0, with no number above the number of rules.
Buffer<std::uint8_t> find_redundant(Lists antecedents, std::span<const Item> consequents,
                                    Confidences confidences);

}  // namespace basketry
