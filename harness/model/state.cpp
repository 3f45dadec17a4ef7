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

}  // namespace

struct State::Storage {
  boost::unordered_flat_map<std::uint64_t, std::int64_t, AlreadyMixed> values;
  std::vector<std::pair<Key, std::int64_t>> old_values;
};

State::State() : storage_(std::make_unique<Storage>()) {}
State::~State() = default;

std::int64_t State::get(Key key) const {
  const auto found = storage_->values.find(key.hash);
  return found == storage_->values.end() ? 0 : found->second;
}

void State::change(Key key, std::int64_t& value, std::int64_t to) {
  hash_ ^= share_of_hash(key, value) ^ share_of_hash(key, to);
  value = to;
}

std::int64_t State::set(Key key, std::int64_t value) {
  std::int64_t& stored = storage_->values[key.hash];
  const std::int64_t old = storage_->old_values.emplace_back(key, stored).second;
  change(key, stored, value);
  return old;
}

void State::add(Key key, std::int64_t delta) {
  std::int64_t& stored = storage_->values[key.hash];
  storage_->old_values.emplace_back(key, stored);
  change(key, stored, stored + delta);
}

std::size_t State::mark() const { return storage_->old_values.size(); }

void State::undo_to(std::size_t mark) {
  for (auto& old_values = storage_->old_values; old_values.size() > mark; old_values.pop_back()) {
    const auto [key, old] = old_values.back();
    change(key, storage_->values[key.hash], old);
  }
}

void State::clear() {
  // Clearing costs as much as the table is large, so one bulk program must not slow the rest.
  constexpr std::size_t kUsualBuckets = 256;
  if (storage_->values.bucket_count() > kUsualBuckets) storage_ = std::make_unique<Storage>();
  storage_->values.clear();
  storage_->old_values.clear();
  hash_ = 0;
}

}  // namespace refrace
