// All that crosses between a benchmarked target and the runner. It is plain data and C functions,
// so the two need not share a compiler or a C++ library.
#pragma once

#include <cstdint>

namespace refrace::bench {

struct Operation {
  const char* name;
  // Sets up what the operation works on: its scene.
  void* (*create)(const void* plan);
  // Another thread's handles to the same scene, which must outlive them. Null if threads cannot
  // share one.
  void* (*share)(const void* scene);
  void (*run)(void* scene, std::uint64_t times);
  void (*destroy)(void* scene);
  const void* plan;
};

struct Suite {
  const char* name;
  const char* compiler;
  bool confined;  // no object may be shared between threads
  // Each calls body(argument) with the adapter's `Process` or `Thread` alive.
  void (*in_process)(void (*body)(void*), void* argument);
  void (*in_thread)(void (*body)(void*), void* argument);
};

}  // namespace refrace::bench

extern "C" {
// Defined by REFRACE_TARGET. It calls the two functions below.
void refrace_bind_target();
void refrace_bench_declare_suite(const refrace::bench::Suite* suite);
void refrace_bench_declare_operation(const refrace::bench::Operation* operation);
}
