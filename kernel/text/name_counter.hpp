// Adds up counts by name, from several threads at once.
//
// Names are spread over shards by their hash. Each has a lock and a dictionary of its own.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "text/dictionary.hpp"

namespace basketry {

struct CountedNames {
  TextsBuilder names;
  Buffer<std::int64_t> counts;
};

class NameCounter {
 public:
  void add(Texts names, std::span<const std::int64_t> counts);

  size_t bytes() const { return bytes_; }

  // Gives the names whose count is not 0, in no set order, and starts again. A name that another
  // thread is adding goes into this result or the next.
  CountedNames take();

 private:
  static constexpr int kShardBits = 4;
  static constexpr size_t kShards = 1 << kShardBits;

  struct Shard {
    std::mutex mutex;
    Dictionary dictionary;
    Buffer<std::int64_t> counts;
    size_t bytes = 0;
  };

  void add_to(Shard& shard, Texts names, std::span<const std::int64_t> counts,
              std::span<const Item> positions);

  std::array<Shard, kShards> shards_;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace basketry
