// Code that runs from top to bottom in the source. UBSan's checks cut it into many blocks.
#pragma once

#include "sharing.hpp"

namespace refrace::pass {

inline bool is_failed_check(const llvm::BasicBlock& block) {
  const llvm::Instruction* last = block.getTerminator();
  const auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(last->getPrevNode());
  return llvm::isa<llvm::UnreachableInst>(last) && call != nullptr &&
         (callee_name(*call).starts_with("__ubsan_") ||
          call->getIntrinsicID() == llvm::Intrinsic::ubsantrap);
}

// The block that always follows this one, and follows no other. Null if there is none.
inline llvm::BasicBlock* next_in_line(llvm::BasicBlock& block) {
  llvm::BasicBlock* next = nullptr;
  for (llvm::BasicBlock* successor : llvm::successors(&block)) {
    if (is_failed_check(*successor)) continue;
    if (next != nullptr) return nullptr;
    next = successor;
  }
  return next != nullptr && next->getSinglePredecessor() != nullptr ? next : nullptr;
}

using Line = llvm::SmallVector<llvm::Instruction*, 0>;

// Every instruction is in one of them.
inline std::vector<Line> straight_lines(llvm::Function& function) {
  std::vector<Line> lines;
  llvm::SmallPtrSet<llvm::BasicBlock*, 32> seen;
  for (llvm::BasicBlock& first : function) {
    if (seen.contains(&first)) continue;
    Line& line = lines.emplace_back();
    for (auto* block = &first; block != nullptr && seen.insert(block).second;
         block = next_in_line(*block)) {
      llvm::append_range(line, llvm::make_pointer_range(*block));
    }
  }
  return lines;
}

// Whether it is a call that may do more than compute a value, or inform the compiler.
inline bool is_real_call(const llvm::Instruction& instruction) {
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    return intrinsic->mayReadOrWriteMemory() && !intrinsic->isAssumeLikeIntrinsic();
  }
  return llvm::isa<llvm::CallBase>(instruction);
}

}  // namespace refrace::pass
