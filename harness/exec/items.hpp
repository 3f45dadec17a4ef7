// Which copies of Items are alive. A copy is known by the serial number in its word, which no other
// in the process has, so it may be moved by memcpy.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "exec/stragglers.hpp"

namespace refrace {

class Items {
 public:
  enum class Life : std::uint8_t { Untracked, Alive, Dead, Garbage };

  Life life_of(std::uint64_t word) const;
  // Returns the word of a new copy.
  std::uint64_t copy(std::uint64_t word);
  // It must be alive. Returns whether this run made it.
  bool destroy(std::uint64_t word, Stragglers& stragglers);

  // Of this run's; 0 if there is none.
  ObjectId first_survivor() const;
  // Those that survive become stragglers of that run.
  void end_run(RunNumber run, Stragglers& stragglers);

  // As reports name it; 0 for an empty one.
  static ObjectId object_of(std::uint64_t word);

 private:
  struct Copy {
    std::uint16_t id;
    bool alive;
  };

  std::uint64_t first_serial_ = 1;  // of this run
  std::vector<Copy> copies_;
  std::uint64_t alive_ = 0;
  std::unordered_set<std::uint64_t> straggling_words_;
};

}  // namespace refrace
