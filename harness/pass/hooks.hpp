// Emits the calls of <refrace/detail/events.hpp> that synchronise.
#pragma once

#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Triple.h>

#include <bit>
#include <refrace/detail/events.hpp>

#include "thunks.hpp"

namespace refrace::pass {

using detail::AtomicKind;
using detail::AtomicOperation;
using detail::AtomicSource;
using detail::Barrier;

inline constexpr auto kStrongest = llvm::AtomicOrdering::SequentiallyConsistent;

inline bool is_for_x86(const llvm::Module& module) {
  return llvm::Triple(module.getTargetTriple()).getArch() == llvm::Triple::x86_64;
}

// The operations that are one instruction of LLVM's and one event of ours.
inline constexpr std::pair<AtomicOperation, llvm::AtomicRMWInst::BinOp> kUpdates[] = {
    {AtomicOperation::Exchange, llvm::AtomicRMWInst::Xchg},
    {AtomicOperation::Add, llvm::AtomicRMWInst::Add},
    {AtomicOperation::Sub, llvm::AtomicRMWInst::Sub},
    {AtomicOperation::And, llvm::AtomicRMWInst::And},
    {AtomicOperation::Or, llvm::AtomicRMWInst::Or},
    {AtomicOperation::Xor, llvm::AtomicRMWInst::Xor},
    {AtomicOperation::Nand, llvm::AtomicRMWInst::Nand}};

inline llvm::AtomicRMWInst::BinOp instruction_for(AtomicOperation operation) {
  return llvm::find_if(kUpdates, [&](auto update) { return update.first == operation; })->second;
}

struct AtomicAccess {
  AtomicKind kind;
  llvm::Value* address;
  // Without an engine, the access is then libatomic's, as it would have been without the pass.
  bool misaligned = false;

  AtomicAccess as(AtomicOperation operation) const {
    AtomicAccess other = *this;
    other.kind.operation = operation;
    return other;
  }
};

// The strongest order serves for all. Gives the value that was read.
inline llvm::Value* access_without_engine(Builder& builder, const AtomicAccess& access,
                                          llvm::Value* operand, llvm::Value* expected) {
  const llvm::Align alignment(access.misaligned ? 1 : access.kind.size);
  const bool is_language = access.kind.source == AtomicSource::Language;
  switch (access.kind.operation) {
    case AtomicOperation::Load:
    case AtomicOperation::BeginUpdate: {
      auto* load = builder.CreateAlignedLoad(operand->getType(), access.address, alignment, true);
      if (is_language || access.kind.size == 16) load->setAtomic(kStrongest);
      return load;
    }
    case AtomicOperation::Store: {
      auto* store = builder.CreateAlignedStore(operand, access.address, alignment, true);
      if (is_language || access.kind.size == 16) store->setAtomic(kStrongest);
      return operand;
    }
    case AtomicOperation::CompareExchange:
    case AtomicOperation::EndUpdate:
      return builder.CreateExtractValue(
          builder.CreateAtomicCmpXchg(access.address, expected, operand, alignment, kStrongest,
                                      kStrongest),
          0);
    default:
      return builder.CreateAtomicRMW(instruction_for(access.kind.operation), access.address,
                                     operand, alignment, kStrongest);
  }
}

inline llvm::Value* encoded(Builder& builder, AtomicKind kind) {
  return builder.getInt64(std::bit_cast<std::uint64_t>(kind));
}

// Gives the value that was read, as an integer of the access's size. `chosen_kind` is for a kind
// that only the running program knows.
inline llvm::Value* call_atomic(Builder& builder, const AtomicAccess& access,
                                llvm::Value* operand = nullptr, llvm::Value* expected = nullptr,
                                llvm::Value* chosen_kind = nullptr) {
  const AtomicKind kind = access.kind;
  const auto widened = [&](llvm::Value* value) {
    return value != nullptr ? to_integer(builder, value, 16) : builder.getIntN(128, 0);
  };
  const auto fallback = [&](Builder& thunk, llvm::ArrayRef<llvm::Value*> arguments) {
    if (kind.size == 16 && is_for_x86(module_of(thunk))) {
      thunk.GetInsertBlock()->getParent()->addFnAttr("target-features", "+cx16");
    }
    llvm::Value* next = to_integer(thunk, arguments[2], kind.size);
    llvm::Value* old = to_integer(thunk, arguments[3], kind.size);
    return to_integer(
        thunk, access_without_engine(thunk, {kind, arguments[0], access.misaligned}, next, old),
        16);
  };
  const std::string variant =
      llvm::formatv(".{0}.{1}.{2}{3}", static_cast<int>(kind.operation), int{kind.size},
                    static_cast<int>(kind.source), access.misaligned ? ".misaligned" : "");
  llvm::Value* read =
      call_hook(builder, "atomic",
                {access.address, chosen_kind != nullptr ? chosen_kind : encoded(builder, kind),
                 widened(operand), widened(expected)},
                builder.getInt128Ty(), fallback, variant);
  return to_integer(builder, read, kind.size);
}

// Any update that `next` computes from the old integer, which it gives. The builder must be at the
// end of an unfinished block, and is left at the end of another.
inline llvm::Value* call_update(Builder& builder, const AtomicAccess& access,
                                llvm::function_ref<llvm::Value*(llvm::Value*)> next) {
  llvm::BasicBlock* attempt = new_block(builder);
  llvm::BasicBlock* done = new_block(builder);
  builder.CreateBr(attempt);
  builder.SetInsertPoint(attempt);
  llvm::Value* old = call_atomic(builder, access.as(AtomicOperation::BeginUpdate));
  llvm::Value* seen = call_atomic(builder, access.as(AtomicOperation::EndUpdate), next(old), old);
  builder.CreateCondBr(builder.CreateICmpEQ(seen, old), done, attempt);
  builder.SetInsertPoint(done);
  return old;
}

inline llvm::Value* call_fails_spuriously(Builder& builder) {
  const auto never = [](Builder& thunk, auto) -> llvm::Value* { return thunk.getInt32(0); };
  return builder.CreateIsNotNull(
      call_hook(builder, "fails_spuriously", {}, builder.getInt32Ty(), never));
}

inline llvm::Value* fence_without_engine(Builder& builder, llvm::ArrayRef<llvm::Value*>) {
  return builder.CreateFence(kStrongest);
}

inline void call_fence(Builder& builder, std::uint8_t order) {
  call_hook(builder, "fence", {builder.getInt32(order)}, nullptr, fence_without_engine);
}

inline void call_barrier(Builder& builder, Barrier barrier) {
  llvm::Value* argument = builder.getInt32(static_cast<int>(barrier));
  if (barrier == Barrier::Full) {
    call_hook(builder, "barrier", {argument}, nullptr, fence_without_engine, ".full");
  } else {
    call_hook(builder, "barrier", {argument});
  }
}

inline void call_pause(Builder& builder) { call_hook(builder, "pause", {}); }

inline void call_unread_assembly(Builder& builder) { call_hook(builder, "unread_assembly", {}); }

}  // namespace refrace::pass
