// Volatile accesses, which code that is written for the processor uses as atomic ones.
#pragma once

#include "atomics.hpp"

namespace refrace::pass {

// In bytes, or 0 if it is no load or store that x86 does in one piece.
inline unsigned scalar_access_size(llvm::Instruction& instruction) {
  if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return 0;
  const unsigned size =
      word_size(llvm::getLoadStoreType(&instruction), instruction.getModule()->getDataLayout());
  return size <= 8 ? size : 0;
}

// Unoptimised code keeps each variable in memory. This gives what one holds that is set only once.
inline llvm::Value* through_variables(llvm::Value* value, const Sharing& sharing) {
  auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
  if (load == nullptr || !llvm::isa<llvm::AllocaInst>(load->getPointerOperand()) ||
      sharing.may_be_shared(load->getPointerOperand())) {
    return value;
  }
  llvm::Value* held = nullptr;
  for (llvm::User* user : load->getPointerOperand()->users()) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store == nullptr) continue;
    if (held != nullptr) return value;
    held = store->getValueOperand();
  }
  return held != nullptr ? held : value;
}

// Bounds the search of an expression, which may be a cycle where it is never reached.
inline constexpr int kDeepestExpression = 8;

// Whether the two are spelt alike, as both sides of `p->n = p->n + 1` are.
inline bool is_same_expression(llvm::Value* first, llvm::Value* second, const Sharing& sharing,
                               int depth = 0) {
  first = through_variables(first, sharing);
  second = through_variables(second, sharing);
  if (first == second) return true;
  auto* one = llvm::dyn_cast<llvm::Instruction>(first);
  auto* other = llvm::dyn_cast<llvm::Instruction>(second);
  if (one == nullptr || other == nullptr || depth == kDeepestExpression ||
      !llvm::isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::LoadInst>(one) ||
      one->isVolatile() || one->isAtomic() || !one->isSameOperationAs(other)) {
    return false;
  }
  return llvm::all_of(one->operands(), [&](const llvm::Use& operand) {
    return is_same_expression(operand, other->getOperand(operand.getOperandNo()), sharing,
                              depth + 1);
  });
}

inline bool is_computed_from(llvm::Value* value, llvm::Value* address, const Sharing& sharing,
                             int depth = 0) {
  auto* step = llvm::dyn_cast<llvm::Instruction>(through_variables(value, sharing));
  if (step == nullptr || depth == kDeepestExpression) return false;
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(step)) {
    return load->isVolatile() && is_same_expression(load->getPointerOperand(), address, sharing);
  }
  const bool is_arithmetic =
      llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::GetElementPtrInst,
                llvm::ExtractValueInst, llvm::FreezeInst>(step) ||
      (llvm::isa<llvm::IntrinsicInst>(step) && !step->mayReadOrWriteMemory());
  return is_arithmetic && llvm::any_of(step->operands(), [&](llvm::Value* operand) {
           return is_computed_from(operand, address, sharing, depth + 1);
         });
}

// A volatile copy of a small struct, or of a pointer with its tag, is a move of each word.
inline void split_into_words(llvm::Instruction& access) {
  constexpr std::uint64_t kMostBytes = 32;
  Builder builder(&access);
  const auto at = [&](llvm::Value* address, std::uint64_t offset) {
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), address, offset);
  };
  const auto load = [&](llvm::Value* address, unsigned size) {
    return builder.CreateAlignedLoad(builder.getIntNTy(8 * size), address, llvm::Align(1), true);
  };
  const auto store = [&](llvm::Value* value, llvm::Value* address) {
    builder.CreateAlignedStore(value, address, llvm::Align(1), true);
  };
  if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&access)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
    const std::uint64_t size = length != nullptr ? length->getZExtValue() : 0;
    const unsigned word = std::min<std::uint64_t>(size, 8);
    if (!llvm::isPowerOf2_32(word) || size % word != 0 || size > kMostBytes) return;
    for (std::uint64_t offset = 0; offset < size; offset += word) {
      store(load(at(copy->getRawSource(), offset), word), at(copy->getRawDest(), offset));
    }
    return replace(access, nullptr);
  }
  llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
  if (address == nullptr ||
      word_size(llvm::getLoadStoreType(&access), module_of(builder).getDataLayout()) != 16) {
    return;
  }
  if (auto* whole = llvm::dyn_cast<llvm::StoreInst>(&access)) {
    llvm::Value* value = to_integer(builder, whole->getValueOperand(), 16);
    store(to_integer(builder, value, 8), address);
    store(to_integer(builder, builder.CreateLShr(value, 64), 8), at(address, 8));
    return replace(access, nullptr);
  }
  llvm::Value* low = to_integer(builder, load(address, 8), 16);
  llvm::Value* high = builder.CreateShl(to_integer(builder, load(at(address, 8), 8), 16), 64);
  replace(access, from_integer(builder, builder.CreateOr(low, high), access.getType()));
}

inline void split_large_volatiles(llvm::Function& function) {
  for (llvm::Instruction& access : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (access.isVolatile() && !access.isAtomic()) split_into_words(access);
  }
}

inline bool has_volatile_store(const llvm::Function* function) {
  return llvm::any_of(llvm::instructions(*function), [](const llvm::Instruction& instruction) {
    return llvm::isa<llvm::StoreInst>(instruction) && instruction.isVolatile();
  });
}

inline void lift_volatiles(llvm::Function& function, const Sharing& sharing) {
  llvm::SmallVector<std::pair<llvm::Instruction*, AtomicKind>> accesses;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!instruction.isVolatile() || instruction.isAtomic()) continue;
    const std::uint8_t size = scalar_access_size(instruction);
    if (size == 0 || !sharing.is_shared_access(instruction)) continue;
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    const bool rewrites = store != nullptr && is_computed_from(store->getValueOperand(),
                                                               store->getPointerOperand(), sharing);
    accesses.push_back(
        {&instruction, {.size = size, .source = AtomicSource::Volatile, .rewrites = rewrites}});
  }
  for (const auto& [instruction, kind] : accesses) {
    lift_load_or_store(*instruction, {kind, llvm::getLoadStorePointerOperand(instruction)});
  }
}

}  // namespace refrace::pass
