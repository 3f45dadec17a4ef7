// Chooses which fault is on in a file of containers/ or deep/, or in the copy of the runtime that
// holds all those of runtime.json. There, each BUG has become planted::is_on("the fault's name").
//
// A test is one plain load: an atomic, a lock or a static's guard would add a scheduling point or
// an ordering that the code does not have.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace planted {

// FNV-1a.
constexpr std::uint64_t hash_of(const char* name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (; *name != '\0'; ++name) hash = (hash ^ static_cast<unsigned char>(*name)) * 0x100000001b3;
  return hash;
}

struct Name {
  consteval Name(const char* text) : hash(hash_of(text)) {}
  std::uint64_t hash;
};

constinit inline std::uint64_t chosen = 0;

// Before static initialisers, which may already use the runtime, and so before any thread.
[[gnu::constructor(101)]] static void read_choice() {
  if (const char* name = std::getenv("PLANTED_FAULT")) chosen = hash_of(name);
}

[[gnu::always_inline]] inline bool is_on(Name name) noexcept { return name.hash == chosen; }

}  // namespace planted
