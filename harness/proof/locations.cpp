#include "proof/locations.hpp"

#include <algorithm>

#include "program/random.hpp"
#include "sched/step_watcher.hpp"

namespace refrace {
namespace {

constexpr std::size_t kGranuleBytes = 4;
constexpr std::uint64_t kOfBlock = std::uint64_t{1} << 63;
constexpr std::uint64_t kOfFreedBlocks = std::uint64_t{1} << 62;

}  // namespace

void HeapBlocks::clear() {
  blocks_.clear();
  lowest_ = UINTPTR_MAX;
  highest_ = 0;
  counts_ = {};
}

void HeapBlocks::add(ThreadId thread, const volatile void* block, std::size_t size) {
  const auto begin = reinterpret_cast<std::uintptr_t>(block);
  blocks_.push_back({begin, size, mix(thread, counts_[thread]++) >> 2 | kOfBlock});
  lowest_ = std::min(lowest_, begin);
  highest_ = std::max(highest_, begin + size);
}

const HeapBlocks::Block* HeapBlocks::find(const volatile void* address) const {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  if (at < lowest_ || at >= highest_) return nullptr;
  const auto latest = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const Block& block) {
    return at - block.begin < block.size;
  });
  return latest != blocks_.rend() ? &*latest : nullptr;
}

void LocationTable::clear() {
  if (count_ != 0) names_ = {};
  count_ = 0;
}

LocationId LocationTable::id_of(std::uint64_t name) {
  constexpr std::size_t kFirst = static_cast<std::size_t>(Facility::Count);
  constexpr std::size_t kShared = kLocationIds - kFirst;
  const std::uint64_t hash = name * kGoldenGamma >> 32;
  std::size_t place = hash % kPlaces;
  for (; names_[place] != 0; place = (place + 1) % kPlaces) {
    if (names_[place] == name) return ids_[place];
  }
  if (count_ == kPlaces * 3 / 4) return kFirst + hash % kShared;
  names_[place] = name;
  return ids_[place] = kFirst + count_++ % kShared;
}

void LocationTable::add_memory(Footprint& to, const HeapBlocks& blocks,
                               const volatile void* address, std::size_t size, bool writes) {
  if (size > kLocationIds * kGranuleBytes) {
    to.touches_all = true;
    return;
  }
  const HeapBlocks::Block* block = blocks.find(address);
  const std::uint64_t base = block != nullptr ? block->name : 1;
  const std::uintptr_t first =
      reinterpret_cast<std::uintptr_t>(address) - (block != nullptr ? block->begin : 0);
  for (std::uintptr_t granule = first / kGranuleBytes; granule * kGranuleBytes < first + size;
       ++granule) {
    to.add(id_of(base + granule), writes);
  }
}

LocationId LocationTable::of_freed_blocks(std::size_t size) { return id_of(kOfFreedBlocks | size); }

}  // namespace refrace
