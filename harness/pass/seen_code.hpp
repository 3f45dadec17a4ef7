// Lets the engine tell when a thread enters code that was built without the pass.
#pragma once

#include "assembly/text.hpp"
#include "hooks.hpp"
#include "library_functions.hpp"
#include "sharing.hpp"
#include "thunks.hpp"

namespace refrace::pass {

// Functions of the engine, the sanitizers and the C and C++ runtimes that are called often.
inline bool is_known_function(llvm::StringRef name) {
  static constexpr llvm::StringRef kPrefixes[] = {
      kThunkPrefix, "llvm.",        "refrace_", "__asan_", "__lsan_", "__tsan_", "__ubsan_",
      "__atomic_",  "__sanitizer_", "__cxa_",   "_Znw",    "_Zna",    "_Zdl",    "_Zda"};
  static constexpr llvm::StringRef kNames[] = {"malloc", "calloc", "realloc", "free",
                                               "__errno_location"};
  return llvm::any_of(kPrefixes,
                      [&](llvm::StringRef prefix) { return name.starts_with(prefix); }) ||
         llvm::is_contained(kNames, name) || find_function(kBlockFunctions, name) != nullptr ||
         find_function(kStringFunctions, name) != nullptr;
}

// It is all assembly, with no frame from which to call a hook.
inline bool is_naked(const llvm::Function& function) {
  return function.hasFnAttribute(llvm::Attribute::Naked);
}

inline bool may_be_unseen(const llvm::Value& callee) {
  const auto* named = llvm::dyn_cast<llvm::GlobalValue>(&callee);
  if (named == nullptr) return true;
  if (named->isDeclarationForLinker()) return !is_known_function(named->getName());
  const auto* function = llvm::dyn_cast<llvm::Function>(named);
  return function != nullptr && is_naked(*function);
}

// The compiler moves no access across such a call. The hook stands for that before it; a module
// whose volatile stores could tell `needs_barriers` after it too.
inline void announce_calls(llvm::Function& function, bool needs_barriers) {
  llvm::SmallVector<llvm::CallBase*> returning;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->isInlineAsm()) continue;
    llvm::Value* callee = call->getCalledOperand();
    if (!may_be_unseen(*callee)) continue;
    Builder builder(call);
    call_hook(builder, "call", {callee});
    if (needs_barriers && !call->isMustTailCall() && !call->doesNotReturn())
      returning.push_back(call);
  }
  for (llvm::CallBase* call : returning) {
    auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call);
    Builder builder(invoke != nullptr ? &*invoke->getNormalDest()->getFirstInsertionPt()
                                      : call->getNextNode());
    builder.SetCurrentDebugLocation(call->getDebugLoc());
    call_barrier(builder, Barrier::Compiler);
  }
}

inline void mark_as_seen(llvm::Function& function) {
  // As many as keep the function aligned as it asks to be.
  const std::vector<std::uint64_t> marks(
      std::max<std::uint64_t>(1, function.getAlign().valueOrOne().value() / 8),
      detail::kSeenFunction);
  function.setPrefixData(llvm::ConstantDataArray::get(function.getContext(), marks));
  // UBSan's signature would take the same place. It checks no call of a function that has none.
  function.setMetadata(llvm::LLVMContext::MD_func_sanitize, nullptr);
}

inline bool has_functions_in_assembly(const llvm::Module& module) {
  const auto is_directive = [](llvm::StringRef line) { return line.ltrim().starts_with("."); };
  return llvm::any_of(module, is_naked) ||
         !llvm::all_of(assembly::split_lines(module.getModuleInlineAsm()), is_directive);
}

// The section says that the pass has seen all the object's code. No linker or strip removes it.
inline void mark_as_seen(llvm::Module& module) {
  if (has_functions_in_assembly(module)) return;
  module.appendModuleInlineAsm(".pushsection .refrace_pass,\"aR\"\n.byte 1\n.popsection");
}

}  // namespace refrace::pass
