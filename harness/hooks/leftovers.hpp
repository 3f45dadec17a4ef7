// What the hooks keep for threads that a test's exit has cut short. Defining a `Leftovers` at
// namespace scope adds some.
#pragma once

#include <vector>

namespace refrace {

class Leftovers {
 public:
  // `clear` returns false if there are some that only a fresh process is rid of.
  explicit Leftovers(bool (*clear)()) { all().push_back(clear); }

  static bool clear_all() {
    bool cleared = true;
    for (const auto clear : all()) cleared &= clear();
    return cleared;
  }

 private:
  static std::vector<bool (*)()>& all() {
    static auto* all = new std::vector<bool (*)()>;
    return *all;
  }
};

}  // namespace refrace
