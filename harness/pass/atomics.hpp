// The language's atomic instructions and fences, and the intrinsics that are x86's.
#pragma once

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "hooks.hpp"
#include "retries.hpp"
#include "sharing.hpp"

namespace refrace::pass {

inline std::uint8_t memory_order(llvm::AtomicOrdering ordering) {
  return static_cast<std::uint8_t>(llvm::toCABI(ordering));
}

inline void lift_update(Builder& builder, llvm::AtomicRMWInst& update, const AtomicAccess& access) {
  llvm::Value* operand = update.getValOperand();
  for (const auto& [operation, instruction] : kUpdates) {
    if (instruction != update.getOperation()) continue;
    llvm::Value* old = call_atomic(builder, access.as(operation), operand);
    return replace(update, from_integer(builder, old, update.getType()));
  }
  llvm::BasicBlock* before = update.getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&update);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  llvm::Value* old = nullptr;
  call_update(builder, access, [&](llvm::Value* bits) {
    old = from_integer(builder, bits, update.getType());
    return llvm::buildAtomicRMWValue(update.getOperation(), builder, old, operand);
  });
  builder.CreateBr(after);
  replace(update, old);
}

inline void lift_compare_exchange(Builder& builder, llvm::AtomicCmpXchgInst& exchange,
                                  AtomicAccess access) {
  access.kind.operation = AtomicOperation::CompareExchange;
  access.kind.failure_order = memory_order(exchange.getFailureOrdering());
  access.kind.only_retries = exchange.isWeak() && Retry(exchange).changes_nothing();
  llvm::Value* kind = encoded(builder, access.kind);
  llvm::Value* spurious = nullptr;
  if (exchange.isWeak()) {
    AtomicKind load = access.as(AtomicOperation::Load).kind;
    load.order = std::exchange(load.failure_order, 0);
    spurious = call_fails_spuriously(builder);
    kind = builder.CreateSelect(spurious, encoded(builder, load), kind);
  }
  llvm::Value* expected = to_integer(builder, exchange.getCompareOperand(), access.kind.size);
  llvm::Value* old = call_atomic(builder, access, exchange.getNewValOperand(), expected, kind);
  llvm::Value* stored = builder.CreateICmpEQ(old, expected);
  if (spurious != nullptr) stored = builder.CreateAnd(stored, builder.CreateNot(spurious));

  llvm::Value* result = llvm::PoisonValue::get(exchange.getType());
  old = from_integer(builder, old, exchange.getCompareOperand()->getType());
  result = builder.CreateInsertValue(result, old, 0);
  replace(exchange, builder.CreateInsertValue(result, stored, 1));
}

inline void lift_load_or_store(llvm::Instruction& instruction, const AtomicAccess& access) {
  Builder builder(&instruction);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    call_atomic(builder, access.as(AtomicOperation::Store), store->getValueOperand());
    return replace(instruction, nullptr);
  }
  llvm::Value* read = call_atomic(builder, access.as(AtomicOperation::Load));
  replace(instruction, from_integer(builder, read, instruction.getType()));
}

template <class Instruction>
std::optional<AtomicAccess> access_of(Instruction& instruction, llvm::Type* type,
                                      llvm::AtomicOrdering ordering) {
  llvm::Value* address = instruction.getPointerOperand();
  const std::uint8_t size = word_size(type, instruction.getModule()->getDataLayout());
  if (size == 0 || instruction.getPointerAddressSpace() != 0 ||
      is_instrumentation(instruction, address)) {
    return std::nullopt;
  }
  return AtomicAccess{
      {.size = size, .source = AtomicSource::Language, .order = memory_order(ordering)},
      address,
      instruction.getAlign() < size};
}

inline void lift_atomic(llvm::Instruction& instruction) {
  Builder builder(&instruction);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    const auto access = access_of(*load, load->getType(), load->getOrdering());
    if (access) lift_load_or_store(*load, *access);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    const auto access = access_of(*store, llvm::getLoadStoreType(store), store->getOrdering());
    if (access) lift_load_or_store(*store, *access);
  } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    const auto access = access_of(*update, update->getType(), update->getOrdering());
    if (access) lift_update(builder, *update, *access);
  } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    const auto access = access_of(*exchange, exchange->getCompareOperand()->getType(),
                                  exchange->getSuccessOrdering());
    if (access) lift_compare_exchange(builder, *exchange, *access);
  } else if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
    if (fence->getSyncScopeID() == llvm::SyncScope::SingleThread) {
      call_barrier(builder, Barrier::Compiler);
    } else {
      call_fence(builder, memory_order(fence->getOrdering()));
    }
    replace(*fence, nullptr);
  }
}

// The intrinsic itself stays.
inline void announce_intrinsic(llvm::IntrinsicInst& intrinsic) {
  Builder builder(&intrinsic);
  const llvm::StringRef name = callee_name(intrinsic);
  if (name == "llvm.x86.sse2.mfence" || name == "llvm.x86.serialize") {
    call_barrier(builder, Barrier::Full);
  } else if (name == "llvm.x86.sse.sfence" || name == "llvm.x86.sse2.lfence") {
    call_barrier(builder, Barrier::AcquireRelease);
  } else if (name == "llvm.x86.sse2.pause") {
    call_pause(builder);
  } else if (name == "llvm.x86.xbegin") {
    call_unread_assembly(builder);
  }
}

inline void lift_atomics(llvm::Function& function) {
  llvm::SmallVector<llvm::Instruction*> atomics;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (instruction.isAtomic()) atomics.push_back(&instruction);
    if (auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      announce_intrinsic(*intrinsic);
    }
  }
  for (llvm::Instruction* atomic : atomics) lift_atomic(*atomic);
}

}  // namespace refrace::pass
