// A hook is called through a thunk, which does without it in a program that has no engine: a build
// system links and runs such programs with our flags. Each module has its own hidden copy, so no
// option of a linker can bind a shared library to anything but the worker's hook.
#pragma once

#include "values.hpp"

namespace refrace::pass {

// Emits what is done in the hook's place, and gives the result if there is one.
using Fallback = llvm::function_ref<llvm::Value*(Builder&, llvm::ArrayRef<llvm::Value*> arguments)>;

inline constexpr llvm::StringLiteral kThunkPrefix = "refrace.";

inline llvm::Function* declare_thunk(llvm::Module& module, llvm::StringRef name,
                                     llvm::FunctionType* type) {
  using llvm::Attribute;
  auto* thunk = llvm::Function::Create(type, llvm::Function::LinkOnceAnyLinkage, name, module);
  thunk->setVisibility(llvm::Function::HiddenVisibility);
  thunk->setComdat(module.getOrInsertComdat(name));
  thunk->setUWTableKind(llvm::UWTableKind::Default);
  for (const auto attribute :
       {Attribute::NoInline, Attribute::NoProfile, Attribute::NoSanitizeCoverage,
        Attribute::DisableSanitizerInstrumentation}) {
    thunk->addFnAttr(attribute);
  }
  return thunk;
}

inline llvm::Function* define_thunk(llvm::Module& module, llvm::StringRef name,
                                    llvm::StringRef hook_name, llvm::FunctionType* type,
                                    Fallback fallback) {
  llvm::Function* hook = module.getFunction(hook_name);
  if (hook == nullptr) {
    hook = llvm::Function::Create(type, llvm::Function::ExternalWeakLinkage, hook_name, module);
  }
  llvm::Function* thunk = declare_thunk(module, name, type);
  thunk->setDoesNotThrow();
  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(thunk->args()));

  Builder builder(llvm::BasicBlock::Create(module.getContext(), "", thunk));
  const auto give = [&](llvm::Value* result) {
    type->getReturnType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(result);
  };
  llvm::BasicBlock* present = new_block(builder);
  llvm::BasicBlock* absent = new_block(builder);
  builder.CreateCondBr(builder.CreateIsNotNull(hook), present, absent);

  builder.SetInsertPoint(present);
  llvm::CallInst* jump = builder.CreateCall(type, hook, arguments);
  // The hook must see the return address and the frame of the target's call.
  jump->setTailCallKind(llvm::CallInst::TCK_MustTail);
  give(jump);

  builder.SetInsertPoint(absent);
  give(fallback ? fallback(builder, arguments) : nullptr);
  return thunk;
}

// Calls refrace_HOOK. Each `variant` of a hook has a fallback of its own.
inline llvm::CallInst* call_hook(Builder& builder, llvm::StringRef hook,
                                 llvm::ArrayRef<llvm::Value*> arguments,
                                 llvm::Type* result = nullptr, Fallback fallback = nullptr,
                                 llvm::StringRef variant = "") {
  llvm::Module& module = module_of(builder);
  const std::string name = (kThunkPrefix + hook + variant).str();
  llvm::Function* thunk = module.getFunction(name);
  if (thunk == nullptr) {
    llvm::SmallVector<llvm::Type*> parameters;
    for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
    auto* type = llvm::FunctionType::get(result != nullptr ? result : builder.getVoidTy(),
                                         parameters, false);
    thunk = define_thunk(module, name, ("refrace_" + hook).str(), type, fallback);
  }
  llvm::CallInst* call = builder.CreateCall(thunk, arguments);
  // Either would cost the call its source line.
  call->setTailCallKind(llvm::CallInst::TCK_NoTail);
  call->addFnAttr(llvm::Attribute::NoMerge);
  return call;
}

}  // namespace refrace::pass
