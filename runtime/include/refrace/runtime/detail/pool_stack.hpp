// One thread's autorelease pools: a stack of entries in linked pages, and the handoff slot.
//
// An entry is an object or a pool's boundary. A boundary is its token, which is odd. An odd pointer
// would be a tagged one, and those are never added.
#pragma once

#include <cstddef>
#include <cstdint>

#include <refrace/runtime/object.hpp>

namespace refrace::rt {

// Names one pool, and is never reused in a process. Zero names none.
enum class PoolToken : std::uintptr_t {};

namespace detail {

// Has no destructor, so the destructors of other thread-local objects can still use it. It asks for
// a drain at thread exit whenever it holds something and none is due.
class PoolStack {
 public:
  using Release = void (*)(Object*);

  constexpr PoolStack(std::size_t page_entries, Release release) noexcept
      : page_entries_(page_entries), release_(release) {}

  PoolToken push();
  void pop(PoolToken token);
  void drain_all();

  // These two consume a mortal object, even if they fail for want of a page.
  void add(Object* x);
  void park(Object* x, const void* returns_to);
  // Takes `x` out of the handoff slot if it is there, and otherwise flushes the slot.
  bool claim(const Object* x);
  // The same, but only for a call that comes straight after the return that parked `x`.
  bool claim_if_direct(const Object* x, const void* returns_to);
  void flush();

  std::size_t object_count() const noexcept;

 private:
  struct Page;

  void append(std::uintptr_t entry);
  void add_page();
  std::uintptr_t take_newest() noexcept;
  bool is_open(std::uintptr_t token) const noexcept;
  void drain_through(std::uintptr_t token);
  void request_exit_drain() noexcept;

  std::size_t page_entries_;
  Release release_;
  Page* top_ = nullptr;    // never empty
  Page* spare_ = nullptr;  // kept so that work at a page's edge does not allocate each time
  Object* parked_ = nullptr;
  const void* parked_for_ = nullptr;  // the code that it was returned to
  std::uintptr_t next_token_ = 0;
  std::uintptr_t tokens_end_ = 0;
  std::uintptr_t draining_ = 0;  // the token of the innermost running drain
  bool exit_drain_due_ = false;
};

}  // namespace detail
}  // namespace refrace::rt
