// The kernel's basic types. Everything that crosses to or from Python is a flat array of these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>

namespace basketry {

using std::size_t;

using Item = std::int32_t;    // a position in some dictionary of items
using Count = std::int32_t;   // a number of baskets within one search
using Offset = std::int64_t;  // a position in a flat array
using Word = std::uint64_t;   // 64 bits, each a flag

inline constexpr int kWordBits = 64;
inline constexpr Item kNoItem = -1;

// The size of a bitmap of that many flags.
inline size_t words_for(size_t flags) {
  return (flags + kWordBits - 1) / kWordBits;
}

// Lists laid end to end, as in Arrow: list i is values[offsets[i], offsets[i + 1]).
template <class Value>
struct ListsOf {
  const Offset* offsets = nullptr;
  const Value* values = nullptr;
  size_t size = 0;

  std::span<const Value> operator[](size_t index) const {
    return {values + offsets[index], values + offsets[index + 1]};
  }
  ListsOf slice(size_t begin, size_t end) const { return {offsets + begin, values, end - begin}; }
  size_t total_length() const { return size ? offsets[size] - offsets[0] : 0; }
};

using Lists = ListsOf<Item>;  // baskets or itemsets
using Texts = ListsOf<char>;

// Baskets, each standing for `weights[i]` equal ones, or for one where there are no weights.
struct WeightedLists : Lists {
  const Count* weights = nullptr;

  Count weight(size_t index) const { return weights ? weights[index] : 1; }
};

// A function that counts the bits that are set in both of two bitmaps.
using CountCommon = Count (*)(const Word* left, const Word* right, size_t words);

// The input is past a limit that the manual states. The message is for the user.
struct LimitError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace basketry
