// Every constant that changes only the speed of the kernel, never its answers.
#pragma once

#include <chrono>
#include <cstddef>

namespace basketry::tuning {

// Memory of this size or more asks for huge pages: faulting in small ones costs more than
// filling them.
inline constexpr std::size_t kHugePageBytes = 2 << 20;

// Freed blocks of these sizes are kept for reuse, up to a total that a process may hold idle.
inline constexpr std::size_t kSmallestSpareBytes = 128 << 10;
inline constexpr std::size_t kLargestSpareBytes = 32 << 20;
inline constexpr std::size_t kMostSpareBytes = 128 << 20;

// The first block of an arena. Later ones double.
inline constexpr std::size_t kArenaBlockBytes = 256 << 10;

// Chunks of listed itemsets start small, for small jobs, and double up to the largest size.
inline constexpr std::size_t kFirstChunkItems = 1 << 14;
inline constexpr std::size_t kLargestChunkItems = 1 << 19;

// Finished chunks that may wait for their reader, for each thread.
inline constexpr std::size_t kQueuedChunks = 2;

// A counting thread publishes its totals after this many nodes of the search.
inline constexpr unsigned kNodesPerCheckpoint = 1 << 14;

// A loop is handed to idle threads only if it has this many items left to branch on.
inline constexpr int kShareableItems = 10;

// An idle thread looks out for work this long before it sleeps.
inline constexpr std::chrono::microseconds kIdleAwake{500};

// The input is read in up to this many parts for each thread. Each part has a tally for every item,
// and so must hold this many entries for each.
inline constexpr std::size_t kPartsPerThread = 4;
inline constexpr std::size_t kPartEntriesPerItem = 8;

// A survey looks at every item's tally if there are at most this many items for each row.
inline constexpr std::size_t kItemsScannedPerRow = 4;

// Rows stay sparse lists while under one in this many of their cells is set.
inline constexpr std::size_t kDenseOneIn = 16;

// Ranking ignores this many of a float's 23 bits, and so tells apart counts that differ by a fifth.
inline constexpr int kUngradedBits = 21;

// Beyond this many baskets, merging equal rows (which columns cannot do) outweighs density.
inline constexpr std::size_t kMostColumnRows = 1024;

// Columns of more baskets than that become masks if a basket has this many items to branch on.
inline constexpr std::size_t kLeastLengthToMerge = 12;

// Masks are merged again after this many items, unless there are only a few rows.
inline constexpr int kItemsPerMerge = 4;
inline constexpr std::size_t kFewRows = 48;

// After a merge that saved under one row in this many, the next waits for half of the items.
inline constexpr std::size_t kMergedOneIn = 8;

// A merge's hash table has at most 2 to this power of slots, so that it stays in the cache.
inline constexpr int kMostMergeBits = 16;

// Subsets of k items are counted in a table when 2^k is at most this many times the rows.
inline constexpr std::size_t kTableCellsPerRow = 64;
inline constexpr int kMostTableItems = 16;

// Columns are packed when a projection keeps at most one in this many of their rows.
inline constexpr std::size_t kPackColumnsAt = 3;

// Up to this length a basket is sorted by counting smaller items, which has no branches.
inline constexpr std::size_t kShortBasket = 64;

// How far ahead scattered baskets, and the slots of a large dictionary, are fetched from memory.
inline constexpr std::size_t kBasketsFetchedAhead = 8;
inline constexpr std::size_t kNamesFetchedAhead = 16;
inline constexpr std::size_t kTextFetchedAhead = 256;

// A dictionary with more slots than this is large.
inline constexpr std::size_t kMostCachedSlots = 1 << 16;

// An index fetches the slots of this many itemsets side by side.
inline constexpr std::size_t kItemsetsFetchedAhead = 32;

// A witness gives a passed item a bitmap if it is in at least one in this many of its baskets.
inline constexpr int kWitnessBitmapOneIn = 32;

// In a load estimate, finding one itemset costs as much as reading this many entries.
inline constexpr double kEntriesPerItemset = 4;

}  // namespace basketry::tuning
