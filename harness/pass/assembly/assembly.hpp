// Inline assembly. One that may touch shared memory is lifted whole, or else reported as unread.
// Any other stays as it is, after the hooks for its fences.
#pragma once

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "assembly/lifter.hpp"

namespace refrace::pass::assembly {

inline void announce_fences(Builder& builder, const Block& block) {
  std::optional<Barrier> strongest;
  if (block.constraints.clobbers_memory) {
    strongest = block.is_bare_barrier() ? Barrier::AcquireRelease : Barrier::Compiler;
  }
  bool pauses = false;
  for (const Statement& statement : block.statements) {
    const auto fence = is_locked(statement) ? Barrier::Full : fence_of(statement);
    if (fence && strongest != Barrier::Full) strongest = fence;
    pauses |= statement.mnemonic == "pause";
  }
  if (strongest) call_barrier(builder, *strongest);
  if (pauses) call_pause(builder);
}

// For a processor whose instructions we do not know.
inline bool may_reach_memory(const Block& block) {
  const auto is_memory = [](const Binding& bound) { return bound.kind == Binding::Kind::Memory; };
  return !block.statements.empty() &&
         (block.constraints.clobbers_memory || llvm::any_of(block.constraints.bindings, is_memory));
}

inline void lift_assembly(llvm::Function& function, const Sharing& sharing) {
  llvm::SmallVector<llvm::CallBase*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && call->isInlineAsm()) calls.push_back(call);
  }
  const bool is_x86 = is_for_x86(*function.getParent());
  Variables variables;
  bool follows_prefix = false;
  for (llvm::CallBase* call : calls) {
    const Block block(*call);
    // Nothing may come between a prefix and its instruction.
    if (std::exchange(follows_prefix, block.ends_in_prefix())) continue;
    const bool matters = is_x86 ? may_touch_shared_memory(block, sharing) : may_reach_memory(block);
    if (matters && is_x86 && Lifter(*call, block, sharing, variables).lift()) continue;
    Builder builder(call);
    if (matters) {
      call_unread_assembly(builder);
      if (block.constraints.clobbers_memory) call_barrier(builder, Barrier::Compiler);
    } else {
      announce_fences(builder, block);
    }
  }
  if (variables.empty()) return;
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(variables, dominators);
}

}  // namespace refrace::pass::assembly
