// The value that every object under test carries.
#pragma once

#include <cstdint>
#include <refrace/detail/abi.hpp>

namespace refrace {

// Names one object. Never reused within a process.
struct Token {
  std::uint64_t id;
};

// Make it a member or a base of your class, or point to it directly. Its accesses are plain ones,
// so the sanitizers see them. Its destructor records the death and runs the object's script, which
// may call back into the adapter.
class Payload {
 public:
  explicit Payload(Token token) : value_(token.id) { refrace_payload_born(this, token.id); }
  Payload(const Payload&) = delete;
  Payload& operator=(const Payload&) = delete;
  ~Payload() {
    const std::uint32_t object = refrace_payload_dying(this);
    value_ = 0;
    refrace_payload_run_script(object);
  }

  // For a callback that the library makes while the object is alive: runs the object's script now,
  // in place of its destructor. Only the first call from one of a program's threads does anything.
  void run_script() const { refrace_payload_called_back(this); }

 private:
  friend struct detail::PayloadAccess;
#ifdef REFRACE_BENCH
  // The calls around its writes are empty there, and would not keep them.
  using Word = volatile std::uint64_t;
#else
  // Not volatile, which the race check takes for atomic.
  using Word = std::uint64_t;
#endif
  // A whole aligned word keeps TSan's record of it apart from that of a neighbouring count.
  alignas(8) Word value_;
};

namespace detail {
struct PayloadAccess {
  static std::uint64_t read(const void* payload) {
    refrace_strict_read(payload);
    const std::uint64_t value = static_cast<const Payload*>(payload)->value_;
    // A caller may want only the access, for the race check to see.
    asm volatile("" : : "r"(value));
    return value;
  }
  static void write(void* payload, std::uint64_t value) {
    static_cast<Payload*>(payload)->value_ = value;
  }
};
}  // namespace detail
}  // namespace refrace
