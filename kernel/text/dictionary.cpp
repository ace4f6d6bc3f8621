#include "text/dictionary.hpp"

#include <limits>

namespace basketry {
namespace {

// A small table is kept emptier, since its cost is mispredicted probes rather than memory.
size_t most_names(size_t slots) {
  return slots <= tuning::kMostCachedSlots ? slots / 4 : slots / 3 * 2;
}

}  // namespace

void Dictionary::reserve(size_t names) {
  int bits = bits_;
  while (most_names(size_t{1} << bits) < names) ++bits;
  if (bits > bits_) rebuild(bits);
}

Buffer<Item> Dictionary::add_all(Texts names) {
  reserve(std::min(names.size, most_names(tuning::kMostCachedSlots)));  // they may repeat
  Buffer<Item> codes(names.size);
  const char* end = end_of(names);
  for (size_t index = 0; index < names.size; ++index) {
    if (const size_t later = index + tuning::kNamesFetchedAhead; later < names.size) {
      prefetch(names[later], end);
    }
    codes[index] = add(names[index], end);
  }
  return codes;
}

Buffer<Item> Dictionary::find_all(Texts names) const {
  Buffer<Item> codes(names.size);
  const char* end = end_of(names);
  for (size_t index = 0; index < names.size; ++index) {
    codes[index] = probe(key_of(names[index], end), names[index]).code;
  }
  return codes;
}

Word Dictionary::key_the_slow_way(std::span<const char> name) {
  Word key = 0;
  if (name.size() <= sizeof(Word)) {
    std::copy(name.begin(), name.end(), reinterpret_cast<char*>(&key));
    return key;
  }
  const char* last_word = name.data() + name.size() - sizeof(Word);
  for (const char* word = name.data(); word < last_word; word += sizeof(Word)) {
    key = std::rotl((key ^ load_word(word)) * kGoldenRatio, 31);
  }
  return scramble(key ^ load_word(last_word));
}

Item Dictionary::insert(Slot& slot, Word key, std::span<const char> name) {
  constexpr size_t kMost = std::numeric_limits<Item>::max() - 1;
  if (names_.size() >= kMost || name.size() >= kMost) {
    throw LimitError("the input has over 2 billion distinct names, or a name of over 2 GB");
  }
  const auto code = static_cast<Item>(names_.size());
  names_.add_list(name);
  slot = {key, code, static_cast<std::uint32_t>(name.size())};
  if (names_.size() > most_names(slots_.size())) rebuild(bits_ + 1);
  return code;
}

void Dictionary::rebuild(int bits) {
  Buffer<Slot> slots(size_t{1} << bits, Slot{0, kNoItem, 0});
  for (const Slot& slot : slots_) {
    if (slot.code == kNoItem) continue;
    size_t index = slot_of(slot.key, bits);
    while (slots[index].code != kNoItem) index = (index + 1) & (slots.size() - 1);
    slots[index] = slot;
  }
  slots_ = std::move(slots);
  bits_ = bits;
}

Buffer<Word> hash_names(Texts names) {
  Buffer<Word> hashes(names.size);
  for (size_t index = 0; index < names.size; ++index) {
    Word hash = 0;
    for (char byte : names[index]) hash = hash * 257 + (static_cast<unsigned char>(byte) | 0x20);
    hashes[index] = scramble(hash);
  }
  return hashes;
}

}  // namespace basketry
