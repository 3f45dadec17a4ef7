// The registers, flags and memory of the processor that lifted assembly runs on. Each register and
// flag is a variable of the function, until all its assembly is lifted.
#pragma once

#include <map>

#include "assembly/effects.hpp"

namespace refrace::pass::assembly {

enum class Flag { Carry, Zero, Sign, Overflow, Parity };

using Variables = llvm::SmallVector<llvm::AllocaInst*>;

// An operand, once its address is worked out.
struct Place {
  const Operand& operand;
  unsigned size;
  llvm::Value* address = nullptr;
};

// After refuse(), all goes on with values that mean nothing, and the caller discards the code.
class Machine {
 public:
  // `start` is the block that runs first.
  Machine(Builder& builder, llvm::BasicBlock& start, const Sharing& sharing, Variables& variables,
          std::bitset<kFirstUnnamed> claimed)
      : builder_(builder),
        start_(start),
        sharing_(sharing),
        variables_(variables),
        claimed_(claimed) {}

  void refuse() { refused_ = true; }
  bool refused() const { return refused_; }

  // It starts as 0, which serves for whatever the compiler would have left there.
  llvm::AllocaInst* new_variable(llvm::Type* type) {
    llvm::BasicBlock& entry = start_.getParent()->getEntryBlock();
    llvm::AllocaInst* variable = Builder(&entry, entry.begin()).CreateAlloca(type);
    Builder(&start_, start_.begin()).CreateStore(llvm::Constant::getNullValue(type), variable);
    return variables_.emplace_back(variable);
  }

  llvm::Value* get(Register from) {
    llvm::Value* whole = load(variable_of(from));
    return to_integer(builder_, from.high_byte ? builder_.CreateLShr(whole, 8) : whole, from.size);
  }

  void set(Register to, llvm::Value* value) {
    llvm::AllocaInst* variable = variable_of(to);
    const unsigned whole_size = variable->getAllocatedType()->getIntegerBitWidth() / 8;
    value = to_integer(builder_, to_integer(builder_, value, to.size), whole_size);
    // A write of 4 bytes clears the rest, and a smaller one keeps it.
    if (to.size < 4) {
      const unsigned shift = to.high_byte ? 8 : 0;
      const std::uint64_t mask = llvm::maskTrailingOnes<std::uint64_t>(8 * to.size) << shift;
      value = builder_.CreateOr(builder_.CreateAnd(load(variable), ~mask),
                                builder_.CreateShl(value, shift));
    }
    builder_.CreateStore(value, variable);
  }

  void set_unless(llvm::Value* keep, Register to, llvm::Value* value) {
    llvm::Value* before = get({to.number});
    set(to, value);
    set({to.number}, builder_.CreateSelect(keep, before, get({to.number})));
  }

  // Two registers as one number, with `size` bytes from each.
  llvm::Value* get_pair(unsigned high, unsigned low, unsigned size) {
    llvm::Value* upper = to_integer(builder_, get({high, size}), 2 * size);
    return builder_.CreateOr(builder_.CreateShl(upper, std::uint64_t{8} * size),
                             to_integer(builder_, get({low, size}), 2 * size));
  }

  void set_pair_unless(llvm::Value* keep, llvm::Value* value, unsigned size) {
    set_unless(keep, {kRax, size}, value);
    set_unless(keep, {kRdx, size}, builder_.CreateLShr(value, std::uint64_t{8} * size));
  }

  llvm::Value* get(Flag flag) { return load(variable_of(flag)); }
  void set(Flag flag, llvm::Value* value) { builder_.CreateStore(value, variable_of(flag)); }

  Place place(const Operand& operand, unsigned size) {
    if (!operand.understood || operand.in_segment) refuse();
    if (!operand.is_memory() || refused_) return {operand, size};
    llvm::Value* offset = builder_.getInt64(operand.number);
    for (const auto& [index, scale] : operand.scaled) {
      offset = builder_.CreateAdd(
          builder_.CreateMul(to_integer(builder_, get(index), 8), builder_.getInt64(scale)),
          offset);
    }
    if (operand.pointer == nullptr) {
      return {operand, size, builder_.CreateIntToPtr(offset, builder_.getPtrTy())};
    }
    return {operand, size, builder_.CreatePtrAdd(operand.pointer, offset)};
  }

  llvm::Value* read(const Place& from) {
    llvm::Type* type = builder_.getIntNTy(8 * from.size);
    if (from.operand.kind == Operand::Kind::Register) {
      return to_integer(builder_, get(from.operand.in), from.size);
    }
    if (from.operand.kind == Operand::Kind::Immediate) {
      return builder_.CreateSExtOrTrunc(builder_.getInt64(from.operand.number), type);
    }
    if (from.address == nullptr) {
      refuse();
      return llvm::Constant::getNullValue(type);
    }
    if (const auto access = shared(from, AtomicOperation::Load))
      return call_atomic(builder_, *access);
    return builder_.CreateAlignedLoad(type, from.address, llvm::Align(1));
  }

  void write(const Place& to, llvm::Value* value) {
    if (to.operand.kind == Operand::Kind::Register) {
      set(to.operand.in, value);
    } else if (to.address == nullptr) {
      refuse();
    } else if (const auto access = shared(to, AtomicOperation::Store)) {
      call_atomic(builder_, *access, value);
    } else {
      builder_.CreateAlignedStore(value, to.address, llvm::Align(1));
    }
  }

  // Nothing, unless another thread may reach the place.
  std::optional<AtomicAccess> shared(const Place& place, AtomicOperation operation) const {
    if (place.address == nullptr || !is_shared(place.operand, sharing_)) return std::nullopt;
    return AtomicAccess{{.operation = operation,
                         .size = static_cast<std::uint8_t>(place.size),
                         .source = AtomicSource::Assembly},
                        place.address};
  }

 private:
  llvm::Value* load(llvm::AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  llvm::AllocaInst* variable_of(Register which) {
    // Such code saves or restores the compiler's own registers, as a switch of stacks does.
    if (which.number < kFirstUnnamed && (!claimed_[which.number] || which.number == kRsp)) refuse();
    llvm::AllocaInst*& variable = registers_[which.number];
    if (variable == nullptr)
      variable = new_variable(builder_.getIntNTy(8 * std::max(8U, which.size)));
    return variable;
  }

  llvm::AllocaInst* variable_of(Flag flag) {
    llvm::AllocaInst*& variable = flags_[flag];
    if (variable == nullptr) variable = new_variable(builder_.getInt1Ty());
    return variable;
  }

  Builder& builder_;
  llvm::BasicBlock& start_;
  const Sharing& sharing_;
  Variables& variables_;
  std::bitset<kFirstUnnamed> claimed_;
  std::map<unsigned, llvm::AllocaInst*> registers_;
  std::map<Flag, llvm::AllocaInst*> flags_;
  bool refused_ = false;
};

}  // namespace refrace::pass::assembly
