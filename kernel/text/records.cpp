#include "text/records.hpp"

#include <string_view>

namespace basketry {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kLineEnds = "\r\n";

bool ends_field(char byte, char separator) {
  return byte == separator || byte == '\n' || byte == '\r';
}

bool starts_field(std::string_view text, size_t at, char separator) {
  while (at > 0 && text[at - 1] == ' ' && separator != ' ') --at;
  return at == 0 || ends_field(text[at - 1], separator);
}

bool is_last_of_field(std::string_view text, size_t at, char separator) {
  ++at;
  while (at < text.size() && text[at] == ' ' && separator != ' ') ++at;
  return at == text.size() || ends_field(text[at], separator);
}

size_t closing_quote(std::string_view text, size_t opening) {
  size_t at = text.find('"', opening + 1);
  while (at != kNowhere && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

}  // namespace

RecordScan scan_records(std::span<const char> bytes, char separator, bool quoting) {
  const std::string_view text(bytes.data(), bytes.size());
  RecordScan scan;
  size_t unquoted = 0;
  const auto pass_unquoted = [&](size_t stop) {
    for (size_t at = stop; at > unquoted; --at) {
      if (text[at - 1] == '\n' || text[at - 1] == '\r') {
        scan.end = at;
        return;
      }
    }
  };

  for (size_t at = quoting ? text.find('"') : kNowhere; at != kNowhere;
       at = text.find('"', at + 1)) {
    if (!starts_field(text, at, separator)) continue;
    pass_unquoted(at);
    scan.has_quotes = true;
    scan.has_padded_quotes |= at > 0 && text[at - 1] == ' ';
    const size_t closing = closing_quote(text, at);
    if (closing == kNowhere) {
      scan.open_quote = at;
      return scan;
    }
    if (!is_last_of_field(text, closing, separator) &&
        text.substr(at, closing - at).find_first_of(kLineEnds) != kNowhere) {
      scan.stray_quote = at;
      return scan;
    }
    at = unquoted = closing;
  }
  pass_unquoted(text.size());
  return scan;
}

}  // namespace basketry
