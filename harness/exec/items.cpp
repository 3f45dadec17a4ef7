#include "exec/items.hpp"

#include <algorithm>
#include <refrace/detail/declared/abi.hpp>

namespace refrace {
namespace {

constexpr int kSerialShift = 16;

// No Payload has an odd address.
const void* stand_in_address(std::uint64_t word) {
  return reinterpret_cast<const void*>(word << 1 | 1);
}

}  // namespace

ObjectId Items::object_of(std::uint64_t word) {
  const auto id = static_cast<ObjectId>(word & detail::kItemIdBits);
  return id != 0 ? kItemObjects + id : 0;
}

Items::Life Items::life_of(std::uint64_t word) const {
  const std::uint64_t serial = word >> kSerialShift;
  if (serial == 0) return word <= detail::kLargestId ? Life::Untracked : Life::Garbage;
  if ((word & ~detail::kItemIdBits) == detail::kDestroyedItem) return Life::Dead;
  if (serial < first_serial_) return straggling_words_.contains(word) ? Life::Alive : Life::Garbage;
  if (serial - first_serial_ >= copies_.size()) return Life::Garbage;
  const Copy& copy = copies_[serial - first_serial_];
  if (copy.id != (word & detail::kItemIdBits)) return Life::Garbage;
  return copy.alive ? Life::Alive : Life::Dead;
}

std::uint64_t Items::copy(std::uint64_t word) {
  const auto id = static_cast<std::uint16_t>(word & detail::kItemIdBits);
  if (id == 0) return 0;
  copies_.push_back({id, true});
  ++alive_;
  return (first_serial_ + copies_.size() - 1) << kSerialShift | id;
}

bool Items::destroy(std::uint64_t word, Stragglers& stragglers) {
  const std::uint64_t serial = word >> kSerialShift;
  if (serial < first_serial_) {
    straggling_words_.erase(word);
    stragglers.note_death(stand_in_address(word));
    return false;
  }
  copies_[serial - first_serial_].alive = false;
  --alive_;
  return true;
}

ObjectId Items::first_survivor() const {
  return alive_ != 0 ? object_of(std::ranges::find_if(copies_, &Copy::alive)->id) : 0;
}

void Items::end_run(RunNumber run, Stragglers& stragglers) {
  for (std::size_t index = 0; alive_ != 0; ++index) {
    if (!copies_[index].alive) continue;
    const std::uint64_t word = (first_serial_ + index) << kSerialShift | copies_[index].id;
    straggling_words_.insert(word);
    stragglers.add(stand_in_address(word), run, object_of(word));
    --alive_;
  }
  first_serial_ += copies_.size();
  copies_.clear();
}

}  // namespace refrace
