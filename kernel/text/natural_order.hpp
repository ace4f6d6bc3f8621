// The order in which people expect names: runs of digits compare as numbers, so 2 comes before 10.
// Names that tie in this way, such as 007 and 7, go by their bytes.
#pragma once

#include "base/buffer.hpp"

namespace basketry {

// The positions of the names, from the first name in natural order to the last.
Buffer<Item> natural_order(Texts names);

}  // namespace basketry
