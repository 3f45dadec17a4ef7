// REFRACE_TARGET under `refrace bench`. The adapter's calls go into loops that the compiler can
// inline, and a Payload reports to nobody.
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
  extern "C" void refrace_bind_target() { ::refrace::bench::declare_all<Adapter>(name); }          \
  static_assert(true, "takes the semicolon")
