// Hashes for the kernel's tables. They are the same in every process, since tasks on different
// machines must agree on where a name goes.
#pragma once

#include <cstring>
#include <span>

#include "base/platform.hpp"

namespace basketry {

inline constexpr Word kGoldenRatio = 0x9E3779B97F4A7C15;

// Every bit of the result depends on every bit of the value.
inline Word scramble(Word value) {
  value = (value ^ (value >> 32)) * kGoldenRatio;
  value = (value ^ (value >> 29)) * kGoldenRatio;
  return value ^ (value >> 32);
}

// The key's slot in a hash table of 2^bits slots. `bits` is from 1 to 63.
inline size_t slot_of(Word key, int bits) {
  return (key * kGoldenRatio) >> (kWordBits - bits);
}

// An itemset's hash is the sum of its items' hashes, so a subset's hash is a subtraction away.
inline Word hash_item(Item item) {
  return scramble(static_cast<Word>(item) + 1);
}

inline Word hash_items(std::span<const Item> items) {
  Word hash = 0;
  for (Item item : items) hash += hash_item(item);
  return hash;
}

inline Word load_word(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace basketry
