// Blocks, as clang's "Block Implementation Specification" lays them out.
#pragma once

#include <Block.h>

#include "types.hpp"

namespace refrace::objc {

// In the flags of a block or a __block variable: its two helpers are there.
inline constexpr std::int32_t kHasHelpers = 1 << 25;

struct BlockDescriptor {
  unsigned long reserved;
  unsigned long size;
  void (*copy)(void* to, const void* from);
  void (*dispose)(const void* block);
};

// What it has captured follows.
struct BlockLiteral {
  Class isa;
  std::int32_t flags;
  std::int32_t reserved;
  IMP invoke;
  const BlockDescriptor* descriptor;
};

// A __block variable. Its helpers follow, if it has them, and then its value.
struct SharedVariable {
  void* unused;
  SharedVariable* forwarding;  // itself, or its copy on the heap
  std::int32_t flags;
  std::uint32_t size;
};

struct SharedVariableHelpers {
  void (*move)(void* to, void* from);
  void (*dispose)(void* variable);
};

// What a helper says of a captured field.
enum Capture : int {
  kCapturedObject = 3,
  kCapturedBlock = 7,
  kCapturedVariable = 8,
  kInsideVariable = 128,  // the value of a __block variable without ARC, which owns nothing
};

}  // namespace refrace::objc

extern "C" {
extern refrace::rt::Class _NSConcreteStackBlock, _NSConcreteGlobalBlock, _NSConcreteMallocBlock;
void _Block_object_assign(void* field, const void* value, int capture);
void _Block_object_dispose(const void* value, int capture);
id objc_retainBlock(id block);
}
