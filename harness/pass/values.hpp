// Values as the hooks and the processor's registers hold them: integers.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace refrace::pass {

using Builder = llvm::IRBuilder<>;

inline llvm::Module& module_of(const Builder& builder) {
  return *builder.GetInsertBlock()->getModule();
}

inline llvm::BasicBlock* new_block(const Builder& builder) {
  return llvm::BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

// In bytes, or 0 if no one integer of a hook can stand for the type.
inline unsigned word_size(llvm::Type* type, const llvm::DataLayout& layout) {
  if (type->isIntegerTy(1)) return 1;
  if (!type->isPointerTy() && !type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy()) return 0;
  if (type->isScalableTy()) return 0;
  const std::uint64_t bits = layout.getTypeSizeInBits(type);
  return bits >= 8 && bits <= 128 && llvm::isPowerOf2_64(bits) ? bits / 8 : 0;
}

inline llvm::Type* integer_like(Builder& builder, llvm::Type* type) {
  return builder.getIntNTy(module_of(builder).getDataLayout().getTypeSizeInBits(type));
}

inline llvm::Value* to_integer(Builder& builder, llvm::Value* value, unsigned size) {
  value = builder.CreateBitOrPointerCast(value, integer_like(builder, value->getType()));
  return builder.CreateZExtOrTrunc(value, builder.getIntNTy(8 * size));
}

inline llvm::Value* from_integer(Builder& builder, llvm::Value* value, llvm::Type* type) {
  value = builder.CreateZExtOrTrunc(value, integer_like(builder, type));
  return builder.CreateBitOrPointerCast(value, type);
}

inline void replace(llvm::Instruction& instruction, llvm::Value* result) {
  if (!instruction.getType()->isVoidTy()) instruction.replaceAllUsesWith(result);
  instruction.eraseFromParent();
}

}  // namespace refrace::pass
