// REFRACE_TARGET under `refrace bench`. The adapter's calls go into loops that the compiler can
// inline, and a Payload or an Item reports to nobody.
#pragma once

#include <refrace/bench/operations.hpp>
#include <refrace/detail/bind_further.hpp>

// Nothing calls the first function, so it is left out of the program. It checks the members.
#define REFRACE_TARGET(Adapter, name)                                                              \
  [[maybe_unused]] static void refrace_check_members() { ::refrace::detail::bind<Adapter>(name); } \
  extern "C" void refrace_payload_born(void*, std::uint64_t) {}                                    \
  extern "C" std::uint32_t refrace_payload_dying(void*) { return 0; }                              \
  extern "C" void refrace_payload_run_script(std::uint32_t) {}                                     \
  extern "C" void refrace_payload_called_back(const void*) {}                                      \
  extern "C" void refrace_strict_read(const void*) {}                                              \
  extern "C" bool refrace_caught_exception() { return false; }                                     \
  extern "C" void refrace_enter_destructor() {}                                                    \
  extern "C" void refrace_leave_destructor() {}                                                    \
  extern "C" void refrace_item_used(std::uint64_t) {}                                              \
  extern "C" std::uint64_t refrace_item_copied(std::uint64_t word) { return word; }                \
  extern "C" void refrace_item_destroyed(std::uint64_t) {}                                         \
  extern "C" void refrace_result_word(::refrace::detail::Invocation*, std::int64_t word) {         \
    ::refrace::bench::keep(word);                                                                  \
  }                                                                                                \
  extern "C" void refrace_result_strong(::refrace::detail::Invocation*, void* strong) {            \
    ::refrace::bench::keep(strong);                                                                \
  }                                                                                                \
  extern "C" const void* refrace_oracle_strong(::refrace::detail::Invocation*, std::int64_t) {     \
    return nullptr;                                                                                \
  }                                                                                                \
  extern "C" void refrace_declare_operation(                                                       \
      const ::refrace::detail::DeclaredOperation* operation) {                                     \
    ::refrace::bench::declared_operations().push_back(operation);                                  \
  }                                                                                                \
  extern "C" void refrace_bind_target() { ::refrace::bench::declare_all<Adapter>(name); }          \
  static_assert(true, "takes the semicolon")
