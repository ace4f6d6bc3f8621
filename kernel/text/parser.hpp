// Splits basket text, one basket a line, into items numbered by a dictionary of its own.
#pragma once

#include "base/buffer.hpp"

namespace basketry {

struct ParsedBaskets {
  ListsBuilder baskets;
  TextsBuilder names;
};

// A space as `separator` means any run of spaces and tabs. CR and LF each end a line. Fields are
// trimmed, blank fields and lines of nothing else are skipped, and so are the first
// `skipped_fields` of each line. Quotes have no meaning here.
ParsedBaskets parse_baskets(std::span<const char> text, char separator, int skipped_fields);

// The same for the rows of a table, where a blank field is a cell with the empty name.
ParsedBaskets parse_cells(std::span<const char> text, char separator);

}  // namespace basketry
