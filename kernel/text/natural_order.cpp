// Each name is rewritten as a key whose plain byte order is the natural order.
#include "text/natural_order.hpp"

#include <string_view>
#include <vector>

namespace basketry {
namespace {

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

std::string_view as_text(std::span<const char> bytes) {
  return {bytes.data(), bytes.size()};
}

// A number becomes '0', then its length without leading zeros, then those digits.
void append_key(std::span<const char> name, Buffer<char>& key) {
  for (auto at = name.begin(); at != name.end();) {
    if (!is_digit(*at)) {
      key.push_back(*at++);
      continue;
    }
    const auto end = std::find_if_not(at, name.end(), is_digit);
    at = std::find_if(at, end, [](char digit) { return digit != '0'; });
    key.push_back('0');
    auto length = end - at;
    for (; length >= 255; length -= 255) key.push_back(static_cast<char>(255));
    key.push_back(static_cast<char>(length));
    key.append({at, end});
    at = end;
  }
}

Word first_bytes(std::span<const char> key) {
  Word prefix = 0;
  for (size_t index = 0; index < sizeof(Word); ++index) {
    prefix = prefix << 8 | (index < key.size() ? static_cast<unsigned char>(key[index]) : 0);
  }
  return prefix;
}

}  // namespace

Buffer<Item> natural_order(Texts names) {
  struct Entry {
    Word prefix;
    Item position;
  };
  TextsBuilder keys;
  std::vector<Entry> entries;
  entries.reserve(names.size);
  for (size_t index = 0; index < names.size; ++index) {
    append_key(names[index], keys.values);
    keys.close_list();
    entries.push_back({first_bytes(keys.view()[index]), static_cast<Item>(index)});
  }

  const auto in_full = [&](Item position) {
    return std::pair(as_text(keys.view()[position]), as_text(names[position]));
  };
  std::sort(entries.begin(), entries.end(), [&](const Entry& left, const Entry& right) {
    if (left.prefix != right.prefix) return left.prefix < right.prefix;
    return in_full(left.position) < in_full(right.position);
  });

  Buffer<Item> order(names.size);
  for (size_t index = 0; index < names.size; ++index) order[index] = entries[index].position;
  return order;
}

}  // namespace basketry
