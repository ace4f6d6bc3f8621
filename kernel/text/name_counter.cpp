#include "text/name_counter.hpp"

#include <numeric>
#include <vector>

#include "lists/lists.hpp"

namespace basketry {

void NameCounter::add(Texts names, std::span<const std::int64_t> counts) {
  Buffer<Item> shard_of(names.size), positions(names.size);
  std::iota(positions.begin(), positions.end(), 0);
  for (size_t index = 0; index < names.size; ++index) {
    // Not the first bits, which choose the slot.
    const Word hash = scramble(Dictionary::key_of(names[index], end_of(names)));
    shard_of[index] = counts[index] ? static_cast<Item>(hash % kShards) : kNoItem;
  }
  const ListsBuilder by_shard =
      group_lines({shard_of.begin(), names.size}, {positions.begin(), names.size}, kShards);

  // A shard that is busy waits until the others are done.
  std::vector<size_t> busy;
  for (size_t shard = 0; shard < kShards; ++shard) {
    if (const std::unique_lock lock(shards_[shard].mutex, std::try_to_lock); lock) {
      add_to(shards_[shard], names, counts, by_shard.view()[shard]);
    } else {
      busy.push_back(shard);
    }
  }
  for (size_t shard : busy) {
    const std::lock_guard lock(shards_[shard].mutex);
    add_to(shards_[shard], names, counts, by_shard.view()[shard]);
  }
}

void NameCounter::add_to(Shard& shard, Texts names, std::span<const std::int64_t> counts,
                         std::span<const Item> positions) {
  const char* const end = end_of(names);
  shard.dictionary.reserve(positions.size());
  Buffer<Item> codes(positions.size());
  for (size_t index = 0; index < positions.size(); ++index) {
    if (const size_t later = index + tuning::kNamesFetchedAhead; later < positions.size()) {
      shard.dictionary.prefetch(names[positions[later]], end);
    }
    codes[index] = shard.dictionary.add(names[positions[index]], end);
  }
  while (shard.counts.size() < shard.dictionary.names().size) shard.counts.push_back(0);
  for (size_t index = 0; index < positions.size(); ++index) {
    shard.counts[codes[index]] += counts[positions[index]];
  }
  const size_t bytes = shard.dictionary.bytes() + shard.counts.capacity() * sizeof(std::int64_t);
  bytes_ += bytes - std::exchange(shard.bytes, bytes);
}

CountedNames NameCounter::take() {
  CountedNames all;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.mutex);
    const TextsBuilder names = std::exchange(shard.dictionary, {}).take_names();
    for (size_t index = 0; index < names.size(); ++index) all.names.add_list(names.view()[index]);
    all.counts.append({shard.counts.begin(), shard.counts.end()});
    shard.counts = {};
    bytes_ -= std::exchange(shard.bytes, 0);
  }
  return all;
}

}  // namespace basketry
