// Stands in front of the real <refrace/target.hpp> when an adapter is built for `refrace bench`.
// The adapter's calls then go into loops that the compiler can inline, and a Payload reports to
// nobody.
#pragma once
#pragma GCC system_header

#include_next <refrace/target.hpp>
// After the real header, whose macro it replaces.
#include <refrace/bench/operations.hpp>

#undef REFRACE_TARGET
// Nothing calls the first function, so it is left out of the program. It checks the members.
#define REFRACE_TARGET(Adapter, name)                                                              \
  [[maybe_unused]] static void refrace_check_members() { ::refrace::detail::bind<Adapter>(name); } \
  extern "C" void refrace_payload_born(void*, std::uint64_t) {}                                    \
  extern "C" std::uint32_t refrace_payload_dying(void*) { return 0; }                              \
  extern "C" void refrace_payload_run_script(std::uint32_t) {}                                     \
  extern "C" void refrace_payload_called_back(const void*) {}                                      \
  extern "C" void refrace_bind_target() { ::refrace::bench::declare_all<Adapter>(name); }          \
  static_assert(true, "takes the semicolon")
