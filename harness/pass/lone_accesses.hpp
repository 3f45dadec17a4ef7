// Makes volatile the access in `barrier(); value = *shared; barrier();`, which is how some
// libraries spell an atomic one. This runs before inlining. After it, a critical section of one
// line would look the same, between the barriers that end `lock` and begin `unlock`.
#pragma once

#include "assembly/statements.hpp"
#include "straight_line.hpp"
#include "volatiles.hpp"

namespace refrace::pass {

// An asm that clobbers memory and has no operands: an empty one, or a fence. Not a pause, next to
// which a loop may well have one plain access.
inline bool is_barrier_in_assembly(const llvm::CallBase& call) {
  const llvm::StringRef text = llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->getAsmString();
  const assembly::Block block(call);
  return block.is_bare_barrier() ||
         (block.constraints.bindings.empty() && block.constraints.clobbers_memory &&
          (text.contains_insensitive("fence") || text.contains_insensitive("lock")));
}

// Such an asm, or a call of a function that holds nothing else.
inline bool is_compiler_barrier(const llvm::Instruction& instruction, int depth = 0) {
  constexpr int kDeepestWrapper = 3;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return false;
  if (call->isInlineAsm()) return is_barrier_in_assembly(*call);
  const llvm::Function* callee = call->getCalledFunction();
  if (callee == nullptr || depth == kDeepestWrapper) return false;
  bool found = false;
  for (const llvm::Instruction& inner : llvm::instructions(*callee)) {
    if (is_compiler_barrier(inner, depth + 1)) {
      found = true;
    } else if (!llvm::isa<llvm::ReturnInst, llvm::BranchInst>(inner) &&
               (is_real_call(inner) || !llvm::isa<llvm::IntrinsicInst>(inner))) {
      return false;
    }
  }
  return found;
}

inline void mark_lone_accesses(llvm::Function& function) {
  const auto is_barrier = [](const llvm::Instruction& one) { return is_compiler_barrier(one); };
  if (llvm::count_if(llvm::instructions(function), is_barrier) == 0) return;
  const Sharing sharing(function);
  for (const Line& line : straight_lines(function)) {
    const llvm::Instruction* opening = nullptr;
    llvm::SmallVector<llvm::Instruction*> between;
    for (llvm::Instruction* instruction : line) {
      // __sync_synchronize() will do on one side. With two fences it may be code for C++'s rules.
      const auto* fence = llvm::dyn_cast<llvm::FenceInst>(instruction);
      const bool is_full_fence =
          fence != nullptr && fence->getSyncScopeID() == llvm::SyncScope::System &&
          fence->getOrdering() == llvm::AtomicOrdering::SequentiallyConsistent;
      if (!is_full_fence && !is_barrier(*instruction)) {
        if (is_real_call(*instruction) || instruction->isAtomic() ||
            sharing.is_shared_access(*instruction)) {
          between.push_back(instruction);
        }
        continue;
      }
      const bool enclosed =
          opening != nullptr && !(is_full_fence && llvm::isa<llvm::FenceInst>(opening));
      if (enclosed && between.size() == 1 && !between[0]->isAtomic() &&
          scalar_access_size(*between[0]) != 0) {
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(between[0])) load->setVolatile(true);
        if (auto* store = llvm::dyn_cast<llvm::StoreInst>(between[0])) store->setVolatile(true);
      }
      opening = instruction;
      between.clear();
    }
  }
}

}  // namespace refrace::pass
