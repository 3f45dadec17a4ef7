#include "model/state.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <utility>
#include <vector>

namespace refrace {
namespace {

struct AlreadyMixed {
  using is_avalanching = void;
  std::size_t operator()(std::uint64_t hash) const { return hash; }
};

std::uint64_t share_of_hash(Key key, std::int64_t value) {
  return value == 0 ? 0 : mix(key.hash + static_cast<std::uint64_t>(value) * kGoldenGamma);
}

struct Change {
  Key key;
  std::int64_t from;
  std::int64_t to;

  std::uint64_t effect_on_hash() const { return share_of_hash(key, from) ^ share_of_hash(key, to); }
};

}  // namespace

struct State::Storage {
  boost::unordered_flat_map<std::uint64_t, std::int64_t, AlreadyMixed> values;
  std::vector<Change> changes;
};

State::State() : storage_(std::make_unique<Storage>()) {}
State::~State() = default;

std::int64_t State::get(Key key) const {
  const auto found = storage_->values.find(key.hash);
  return found == storage_->values.end() ? 0 : found->second;
}

std::int64_t State::set(Key key, std::int64_t value) {
  const std::int64_t old = std::exchange(storage_->values[key.hash], value);
  storage_->changes.push_back({key, old, value});
  return old;
}

void State::add(Key key, std::int64_t delta) {
  const std::int64_t sum = storage_->values[key.hash] += delta;
  storage_->changes.push_back({key, sum - delta, sum});
}

std::size_t State::mark() const { return storage_->changes.size(); }

void State::undo_to(std::size_t mark) {
  std::vector<Change>& changes = storage_->changes;
  for (; hashed_changes_ > mark; --hashed_changes_) {
    hash_ ^= changes[hashed_changes_ - 1].effect_on_hash();
  }
  for (; changes.size() > mark; changes.pop_back()) {
    storage_->values[changes.back().key.hash] = changes.back().from;
  }
}

std::uint64_t State::hash() {
  for (; hashed_changes_ < storage_->changes.size(); ++hashed_changes_) {
    hash_ ^= storage_->changes[hashed_changes_].effect_on_hash();
  }
  return hash_;
}

void State::clear() {
  // Clearing costs as much as the table is large, so one bulk program must not slow the rest.
  constexpr std::size_t kUsualBuckets = 256;
  if (storage_->values.bucket_count() > kUsualBuckets) storage_ = std::make_unique<Storage>();
  storage_->values.clear();
  storage_->changes.clear();
  hash_ = hashed_changes_ = 0;
}

}  // namespace refrace
