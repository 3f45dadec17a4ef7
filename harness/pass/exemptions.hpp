// Functions whose plain accesses the target has asked to have left unchecked.
#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace refrace::pass {

// clang passes no_sanitize("thread") on only under -fexperimental-sanitize-metadata.
inline bool is_exempt(const llvm::Function& function) {
  return function.hasFnAttribute("no_sanitize_thread") ||
         function.hasFnAttribute(llvm::Attribute::DisableSanitizerInstrumentation);
}

// Inlining would move accesses into the exemption, or out of it. It does neither under TSan.
inline void keep_apart(llvm::Function& function) {
  if (function.hasFnAttribute(llvm::Attribute::AlwaysInline)) return;
  function.addFnAttr(llvm::Attribute::NoInline);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && !call->hasFnAttr(llvm::Attribute::AlwaysInline)) call->setIsNoInline();
  }
}

}  // namespace refrace::pass
