// Numbers distinct names from 0, in the order in which they first appear.
//
// A name of up to eight bytes is its own key in the hash table, so looking it up reads one slot
// and nothing else. A longer name is keyed by its hash and compared in full.
#pragma once

#include <bit>

#include "base/buffer.hpp"
#include "base/hash.hpp"

namespace basketry {

static_assert(std::endian::native == std::endian::little);

inline const char* end_of(Texts names) {
  return names.size ? names.values + names.offsets[names.size] : nullptr;
}

class Dictionary {
 public:
  Dictionary() { rebuild(10); }

  // `readable_end` is where the memory around the name ends. Reading past the name is faster.
  Item add(std::span<const char> name, const char* readable_end) {
    const Word key = key_of(name, readable_end);
    Slot& slot = probe(key, name);
    return slot.code != kNoItem ? slot.code : insert(slot, key, name);
  }

  // Whether the table has outgrown the cache, so that `prefetch` pays.
  bool is_large() const { return slots_.size() > tuning::kMostCachedSlots; }
  void prefetch(std::span<const char> name, const char* readable_end) const {
    fetch_ahead(&slots_[slot_of(key_of(name, readable_end), bits_)]);
  }

  // Makes room for that many names in all.
  void reserve(size_t names);

  Buffer<Item> add_all(Texts names);

  // The code of each name, or kNoItem. Safe from several threads while nothing is being added.
  Buffer<Item> find_all(Texts names) const;

  static Word key_of(std::span<const char> name, const char* readable_end) {
    const size_t length = name.size();
    if (length - 1 < sizeof(Word) && readable_end - name.data() >= std::ptrdiff_t{sizeof(Word)}) {
      return load_word(name.data()) & (~Word{0} >> (kWordBits - 8 * length));
    }
    return key_the_slow_way(name);
  }

  size_t bytes() const {
    return slots_.size() * sizeof(Slot) + names_.offsets.capacity() * sizeof(Offset) +
           names_.values.capacity();
  }
  Texts names() const { return names_.view(); }
  TextsBuilder take_names() && { return std::move(names_); }

 private:
  struct Slot {
    Word key;
    Item code;
    std::uint32_t length;
  };

  // The name's slot, or the empty one where it belongs.
  Slot& probe(Word key, std::span<const char> name) const {
    for (size_t index = slot_of(key, bits_);; index = (index + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[index];
      if (slot.key == key && slot.length == name.size() &&
          (name.size() <= sizeof(Word) || has_name(slot.code, name))) {
        return slot;
      }
      if (slot.code == kNoItem) return slot;
    }
  }

  bool has_name(Item code, std::span<const char> name) const {
    return std::memcmp(&names_.values[names_.offsets[code]], name.data(), name.size()) == 0;
  }

  static Word key_the_slow_way(std::span<const char> name);
  Item insert(Slot& slot, Word key, std::span<const char> name);
  void rebuild(int bits);

  mutable Buffer<Slot> slots_;
  int bits_ = 0;
  TextsBuilder names_;
};

// A hash of each name, for partitioning names. It ignores the case of ASCII letters, so that names
// which differ only in that meet in one place.
Buffer<Word> hash_names(Texts names);

}  // namespace basketry
