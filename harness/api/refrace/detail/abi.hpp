// All that crosses between a target, which is instrumented, and the engine, which is not. It is
// plain data and C functions, so the two share no inline code and need not share a C++ library.
#pragma once

#include <cstddef>
#include <cstdint>

namespace refrace::detail {

struct PayloadAccess;

// Where a function puts the handle that it yields.
struct Destination {
  void* storage;
  bool constructed;  // assign to the handle that is there, instead of constructing one
};

// A type of the adapter's, erased. Cells and scopes have only `construct` and `destroy`.
struct ErasedType {
  std::size_t size;
  std::size_t alignment;
  void (*construct)(void* storage);
  void (*destroy)(void* storage);
  void (*copy)(Destination, const void* source);
  void (*move)(Destination, void* source);
  void (*reset)(void* storage);  // assigns an empty handle
};

using ErasedFunction = void (*)();

}  // namespace refrace::detail

extern "C" {
// Defined by REFRACE_TARGET. It calls the three functions below for each thing the adapter has.
void refrace_bind_target();
void refrace_declare_type(const char* name, const refrace::detail::ErasedType* type);
void refrace_declare_function(const char* name, refrace::detail::ErasedFunction function);
void refrace_declare_trait(const char* name, const char* value);

// Before each read of a Payload or an Item, which `speculative_reads` does not excuse.
void refrace_strict_read(const void* address);

void refrace_payload_born(void* payload, std::uint64_t token);
// Returns what to pass to refrace_payload_run_script.
std::uint32_t refrace_payload_dying(void* payload);
void refrace_payload_run_script(std::uint32_t object);
void refrace_payload_called_back(const void* payload);

// No further allocation of the current operation is to fail.
void refrace_spare_allocations();
// Returns whether an allocation was made to fail, so that the exception is expected.
bool refrace_caught_exception();
}
