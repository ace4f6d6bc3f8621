// Finds where delimited text can be cut between records, so that threads can parse the pieces.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace basketry {

struct RecordScan {
  size_t end = 0;  // just after the last line end that is outside quotes
  bool has_quotes = false;
  bool has_padded_quotes = false;  // a quoted field has spaces before it
  // A quote that is still open at the end of the text.
  std::optional<size_t> open_quote;
  // A quote that runs over a line end and then closes in the middle of a field: surely a stray.
  std::optional<size_t> stray_quote;
};

// The text starts with a record. A quote opens only at the start of a field, after any spaces.
RecordScan scan_records(std::span<const char> text, char separator, bool quoting);

}  // namespace basketry
