// The model's state: numbers in named tables, zero until set, with undo. Families add tables of
// their own without the checker's knowing.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "program/random.hpp"

namespace refrace {

struct Key {
  std::uint64_t hash;
};

class Table {
 public:
  consteval explicit Table(std::string_view name) {
    for (const char c : name) seed_ = mix(seed_, static_cast<std::uint64_t>(c));
  }
  // `mix` is a bijection, so the keys of one table never collide.
  constexpr Key operator()(std::uint32_t row, std::uint32_t column = 0) const {
    return {mix(seed_ + (std::uint64_t{column} << 32 | row))};
  }

 private:
  std::uint64_t seed_ = 0;
};

class State {
 public:
  State();
  ~State();

  std::int64_t get(Key key) const;
  // Returns the old value.
  std::int64_t set(Key key, std::int64_t value);
  void add(Key key, std::int64_t delta);

  std::size_t mark() const;
  void undo_to(std::size_t mark);
  void clear();
  // Equal for equal states, however they were reached.
  std::uint64_t hash();

 private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
  // Most histories need no search, and so no hash. It takes in the changes when it is asked for.
  std::uint64_t hash_ = 0;
  std::size_t hashed_changes_ = 0;
};

}  // namespace refrace
