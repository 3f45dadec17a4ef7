// Which functions have their plain accesses announced. From before the optimiser until then, they
// carry ThreadSanitizer's attribute. So it adds no load that the source lacks, which could race,
// and inlines nothing into or out of a function that is exempt.
#pragma once

#include <llvm/IR/Module.h>

namespace refrace::pass {

inline constexpr llvm::StringLiteral kBorrowsAttribute = "refrace.borrows_sanitize_thread";

// None, if the module is compiled for ThreadSanitizer, whose own pass then does that.
inline void choose_checked_functions(llvm::Module& module,
                                     llvm::ArrayRef<llvm::Function*> functions) {
  const auto is_for_tsan = [](const llvm::Function& function) {
    return function.hasFnAttribute(llvm::Attribute::SanitizeThread);
  };
  if (llvm::any_of(module, is_for_tsan)) return;
  module.getOrInsertNamedMetadata(kBorrowsAttribute);
  for (llvm::Function* function : functions) {
    // clang passes no_sanitize("thread") on only under -fexperimental-sanitize-metadata.
    if (!function->hasFnAttribute("no_sanitize_thread") &&
        !function->hasFnAttribute(llvm::Attribute::DisableSanitizerInstrumentation)) {
      function->addFnAttr(llvm::Attribute::SanitizeThread);
    }
  }
}

// Whether the function was chosen. Ask only once.
inline bool take_if_checked(llvm::Function& function) {
  if (function.getParent()->getNamedMetadata(kBorrowsAttribute) == nullptr ||
      !function.hasFnAttribute(llvm::Attribute::SanitizeThread)) {
    return false;
  }
  function.removeFnAttr(llvm::Attribute::SanitizeThread);
  return true;
}

}  // namespace refrace::pass
