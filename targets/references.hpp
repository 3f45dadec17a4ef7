// Sequential containers, as the `Reference` of the adapters of concurrent ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace references {

// A queue, a stack or a deque.
template <class T, std::size_t Capacity = SIZE_MAX>
struct Sequence {
  std::size_t room() const { return Capacity - values.size(); }

  void push(T value) { values.push_back(std::move(value)); }
  bool try_push(T value) {
    if (room() == 0) return false;
    push(std::move(value));
    return true;
  }

  std::optional<T> pop_oldest() {
    if (values.empty()) return std::nullopt;
    T value = std::move(values.front());
    values.erase(values.begin());
    return value;
  }
  std::optional<T> pop_newest() {
    if (values.empty()) return std::nullopt;
    T value = std::move(values.back());
    values.pop_back();
    return value;
  }

  std::vector<T> values;  // the oldest first
};

// Its keys are from 0 to Keys - 1.
template <class T, int Keys>
struct Map {
  // These two say whether the key is new.
  bool insert(int key, T value) { return !values[key] && assign(key, std::move(value)); }
  bool assign(int key, T value) { return !std::exchange(values[key], std::move(value)); }

  std::optional<T> find(int key) const { return values[key]; }
  bool erase(int key) { return std::exchange(values[key], std::nullopt).has_value(); }

  std::optional<T> values[Keys];
};

}  // namespace references
