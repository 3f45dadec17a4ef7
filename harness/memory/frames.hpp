// The callers of a hook, by frame pointers, which is quick enough for every access.
#pragma once

#include <span>

namespace refrace {

// Writes the return addresses above `pc`, and a null if there is room for more. Code without frame
// pointers leaves anything in their place, so each must lie further up the stack, and beneath
// `top`.
[[gnu::always_inline]] inline void walk_frames(const void* pc, const void* top,
                                               std::span<void*> callers) {
  struct Frame {
    const Frame* caller;
    void* return_address;
  };
  auto next = callers.begin();
  bool in_target = false;
  for (const auto* frame = static_cast<const Frame*>(__builtin_frame_address(0));
       next != callers.end(); frame = frame->caller) {
    if (in_target) *next++ = frame->return_address;
    in_target |= frame->return_address == pc;
    if (frame->caller <= frame || frame->caller >= top) break;
  }
  if (next != callers.end()) *next = nullptr;
}

}  // namespace refrace
