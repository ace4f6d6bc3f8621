// Feeds libFuzzer's bytes to the text loops, and checks the parser against a plain one.
#include <cassert>
#include <set>
#include <string>
#include <vector>

#include "text/natural_order.hpp"
#include "text/parser.hpp"
#include "text/records.hpp"

namespace {

using Strings = std::vector<std::string>;

Strings split(const std::string& text, const std::string& marks) {
  Strings parts(1);
  for (char byte : text) {
    if (marks.find(byte) == std::string::npos) {
      parts.back() += byte;
    } else {
      parts.emplace_back();
    }
  }
  return parts;
}

std::vector<Strings> parse_plainly(const std::string& text, char separator, int skipped,
                                   bool keeps_blanks) {
  std::vector<Strings> baskets;
  for (const std::string& line : split(text, "\r\n")) {
    Strings fields = split(line, separator == ' ' ? " \t" : std::string(1, separator));
    for (std::string& field : fields) {
      field.erase(0, field.find_first_not_of(" \t"));
      field.erase(field.find_last_not_of(" \t") + 1);
    }
    if (std::count(fields.begin(), fields.end(), "") == std::ssize(fields)) continue;
    if (keeps_blanks) {
      baskets.push_back(fields);
      continue;
    }
    if (separator == ' ') std::erase(fields, "");
    fields.erase(fields.begin(), fields.begin() + std::min<size_t>(skipped, fields.size()));
    std::erase(fields, "");
    baskets.push_back(fields);
  }
  return baskets;
}

Strings names_in(const basketry::ParsedBaskets& parsed) {
  Strings names;
  for (size_t name = 0; name < parsed.names.size(); ++name) {
    names.emplace_back(parsed.names.view()[name].begin(), parsed.names.view()[name].end());
  }
  return names;
}

std::vector<Strings> rows_in(const basketry::ParsedBaskets& parsed) {
  const Strings names = names_in(parsed);
  std::vector<Strings> rows(parsed.baskets.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (basketry::Item item : parsed.baskets.view()[row]) rows[row].push_back(names.at(item));
  }
  return rows;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace basketry;
  if (size == 0) return 0;
  const char separator = " ,\t;"[data[0] % 4];
  const int skipped = data[0] / 4 % 3;
  const std::span text(reinterpret_cast<const char*>(data) + 1, size - 1);
  const std::string copy(text.begin(), text.end());

  const ParsedBaskets parsed = parse_baskets(text, separator, skipped);
  const Strings names = names_in(parsed);
  assert(rows_in(parsed) == parse_plainly(copy, separator, skipped, false));
  assert(rows_in(parse_cells(text, separator)) == parse_plainly(copy, separator, 0, true));
  assert(std::set(names.begin(), names.end()).size() == names.size());

  Buffer<Item> order = natural_order(parsed.names.view());
  assert(std::set(order.begin(), order.end()).size() == names.size());
  assert(scan_records(text, separator, true).end <= text.size());
  return 0;
}
