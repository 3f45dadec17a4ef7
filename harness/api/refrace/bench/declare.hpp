// Turns a scene into an Operation. A scene is a class whose default constructor does the set-up and
// whose operator() does the operation once. If it can be copied, threads that share one object each
// get a copy.
#pragma once

#include <refrace/bench/abi.hpp>
#include <type_traits>

namespace refrace::bench {

// The compiler must compute `value`, and assume that all memory was read and written here.
template <class T>
void keep(const T& value) {
  __asm__ volatile("" : : "r"(value) : "memory");
}

// A base for a scene that threads cannot share.
struct Unshared {
  Unshared() = default;
  Unshared(const Unshared&) = delete;
};

// A member that a scene's copies share with it, such as a slot.
template <class T>
class Common {
 public:
  Common() = default;
  Common(const Common& other) : used_(other.used_) {}
  Common& operator=(const Common&) = delete;
  T& operator*() const { return *used_; }

 private:
  alignas(128) T own_{};
  alignas(128) T* used_ = &own_;
};

// `name` must last, and hold no space.
template <class Scene>
void declare(const char* name) {
  // Processors fetch cache lines in pairs, and no thread may pay for its neighbour's scene.
  struct alignas(128) Padded {
    Scene scene;
  };
  Operation operation = {
      name,
      [](const void*) -> void* { return new Padded(); },
      nullptr,
      [](void* padded, std::uint64_t times) {
        Scene& scene = static_cast<Padded*>(padded)->scene;
        for (; times != 0; --times) scene();
      },
      [](void* padded) { delete static_cast<Padded*>(padded); },
      nullptr,
  };
  if constexpr (std::is_copy_constructible_v<Scene>) {
    operation.share = [](const void* padded) -> void* {
      return new Padded(*static_cast<const Padded*>(padded));
    };
  }
  refrace_bench_declare_operation(&operation);
}

}  // namespace refrace::bench
