// Which of a function's accesses another thread could race with.
#pragma once

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "values.hpp"

namespace refrace::pass {

inline llvm::StringRef callee_name(const llvm::CallBase& call) {
  const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  return callee != nullptr ? callee->getName() : "";
}

// What a sanitizer or a coverage tool has added, and is no part of the target.
inline bool is_instrumentation(const llvm::Instruction& instruction, const llvm::Value* address) {
  if (instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize)) return true;
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(address));
  return global != nullptr &&
         (global->getName().starts_with("__prof") || global->getName().starts_with("__llvm_"));
}

// Make it before any hook is added, since an address that is given to one seems to escape.
class Sharing {
 public:
  explicit Sharing(const llvm::Function& function) {
    for (const llvm::Argument& argument : function.args()) {
      if (argument.hasByValAttr() && !escapes(argument)) private_.insert(&argument);
    }
    for (const llvm::Instruction& local : llvm::instructions(function)) {
      if (llvm::isa<llvm::AllocaInst>(local) && !escapes(local)) private_.insert(&local);
    }
  }

  bool may_be_shared(const llvm::Value* address) const {
    // Another address space is a segment of the thread's own.
    if (address->getType()->getPointerAddressSpace() != 0 || address->isSwiftError()) return false;
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(address, objects);
    return llvm::any_of(objects, [&](const llvm::Value* object) {
      const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
      return global != nullptr ? !global->isConstant() : !private_.contains(object);
    });
  }

  // Whether it is a load or a store of the target's own, to memory that may be shared.
  bool is_shared_access(const llvm::Instruction& instruction) const {
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    return address != nullptr && may_be_shared(address) &&
           !is_instrumentation(instruction, address);
  }

 private:
  // LLVM's own analysis takes a volatile access, an operand of assembly or a check of UBSan's for
  // an escape.
  static bool escapes(const llvm::Value& local) {
    llvm::SmallPtrSet<const llvm::Value*, 16> seen;
    llvm::SmallVector<const llvm::Value*> pending = {&local};
    while (!pending.empty()) {
      for (const llvm::Use& use : pending.pop_back_val()->uses()) {
        const llvm::User* user = use.getUser();
        if (llvm::isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::PHINode, llvm::SelectInst,
                      llvm::BinaryOperator, llvm::FreezeInst>(user)) {
          if (seen.insert(user).second) pending.push_back(user);
        } else if (!keeps_to_itself(use)) {
          return true;
        }
      }
    }
    return false;
  }

  static bool keeps_to_itself(const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == 1;
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user)) {
      return use.getOperandNo() == 0;
    }
    const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    if (call == nullptr) return llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user);
    if (!call->isArgOperand(&use)) return false;
    const unsigned argument = call->getArgOperandNo(&use);
    if (call->isInlineAsm()) return call->paramHasAttr(argument, llvm::Attribute::ElementType);
    return llvm::isa<llvm::MemIntrinsic>(call) || call->doesNotCapture(argument) ||
           call->isByValArgument(argument) || callee_name(*call).starts_with("__ubsan_") ||
           call->getIntrinsicID() == llvm::Intrinsic::objectsize;
  }

  llvm::SmallPtrSet<const llvm::Value*, 16> private_;
};

}  // namespace refrace::pass
