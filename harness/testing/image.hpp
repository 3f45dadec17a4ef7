// The part of a worker that is the test's own program, which test.ld has set apart. The loader runs
// none of it: each execution does, from its first initialiser on.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace refrace {

// The test's own, by the linker's --wrap. Weak, for a worker that has an adapter.
extern "C" [[gnu::weak]] int __real_main(int count, char** arguments, char** environment);

class Image {
 public:
  using Function = void (*)(int count, char** arguments, char** environment);

  static std::span<const Function> initialisers();
  static std::span<const Function> finalisers();
  static std::span<std::byte> data();
  static std::span<std::byte> zeroed_data();

  // Keeps the statics as they are, before any of the test has run.
  Image();
  void restore() const;

 private:
  std::vector<std::byte> first_data_;
};

}  // namespace refrace
