// Lets the engine make a throwing `operator new` fail, and tells it when a destructor is running,
// in which none may. Only here are destructors still known: most have been inlined.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "seen_code.hpp"

namespace refrace::pass {

inline bool is_throwing_new(const llvm::Function* callee) {
  static constexpr llvm::StringRef kNames[] = {"_Znwm", "_Znam", "_ZnwmSt11align_val_t",
                                               "_ZnamSt11align_val_t"};
  return callee != nullptr && llvm::is_contained(kNames, callee->getName());
}

inline bool is_in_destructor(const llvm::Instruction& instruction) {
  for (const llvm::DILocation* place = instruction.getDebugLoc(); place != nullptr;
       place = place->getInlinedAt()) {
    if (place->getScope()->getSubprogram()->getName().starts_with("~")) return true;
  }
  return false;
}

// It asks the engine first, and then jumps, so that a sanitizer sees the target's own call.
inline llvm::Function* failing_form_of(llvm::Function& allocate) {
  llvm::Module& module = *allocate.getParent();
  const std::string name = (kThunkPrefix + allocate.getName()).str();
  if (llvm::Function* known = module.getFunction(name)) return known;
  llvm::Function* thunk = declare_thunk(module, name, allocate.getFunctionType());
  // A report follows the frame pointers from the hook to the target.
  thunk->addFnAttr("frame-pointer", "all");

  Builder builder(llvm::BasicBlock::Create(module.getContext(), "", thunk));
  const auto never = [](Builder& hook, auto) -> llvm::Value* {
    return llvm::ConstantPointerNull::get(hook.getPtrTy());
  };
  llvm::Value* caller = builder.CreateIntrinsic(builder.getPtrTy(), llvm::Intrinsic::returnaddress,
                                                {builder.getInt32(0)});
  llvm::Value* thrower =
      call_hook(builder, "allocation_fails", {caller}, builder.getPtrTy(), never);
  llvm::BasicBlock* fails = new_block(builder);
  llvm::BasicBlock* succeeds = new_block(builder);
  builder.CreateCondBr(builder.CreateIsNotNull(thrower), fails, succeeds);

  builder.SetInsertPoint(fails);
  builder.CreateCall(llvm::FunctionType::get(builder.getVoidTy(), false), thrower);
  builder.CreateUnreachable();

  builder.SetInsertPoint(succeeds);
  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(thunk->args()));
  llvm::CallInst* jump = builder.CreateCall(&allocate, arguments);
  jump->setTailCallKind(llvm::CallInst::TCK_MustTail);
  builder.CreateRet(jump);
  return thunk;
}

inline llvm::Instruction* place_after(llvm::CallBase& call) {
  auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
  if (invoke == nullptr) return call.getNextNode();
  llvm::BasicBlock* next = invoke->getNormalDest();
  if (next->getSinglePredecessor() == nullptr) next = llvm::SplitEdge(invoke->getParent(), next);
  return &*next->getFirstInsertionPt();
}

inline void announce_destructor_around(llvm::CallBase& call) {
  Builder before(&call);
  call_hook(before, "enter_destructor", {});
  Builder after(place_after(call));
  after.SetCurrentDebugLocation(call.getDebugLoc());
  call_hook(after, "leave_destructor", {});
}

inline void let_allocations_fail(llvm::Function& function) {
  llvm::SmallVector<llvm::CallBase*> of_destructors;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->isInlineAsm() || call->isMustTailCall()) continue;
    llvm::Function* callee = call->getCalledFunction();
    if (!is_in_destructor(*call)) {
      if (is_throwing_new(callee)) call->setCalledFunction(failing_form_of(*callee));
    } else if (!call->doesNotReturn() &&
               (callee == nullptr || !is_known_function(callee->getName()))) {
      of_destructors.push_back(call);
    }
  }
  for (llvm::CallBase* call : of_destructors) announce_destructor_around(*call);
}

}  // namespace refrace::pass
