// How x86's arithmetic sets the flags, and how its conditions read them.
#pragma once

#include "assembly/machine.hpp"

namespace refrace::pass::assembly {

class Flags {
 public:
  Flags(Builder& builder, Machine& machine) : builder_(builder), machine_(machine) {}

  void set_by_result(llvm::Value* result) {
    machine_.set(Flag::Zero, builder_.CreateIsNull(result));
    machine_.set(Flag::Sign, builder_.CreateIsNeg(result));
    llvm::Value* ones =
        builder_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, to_integer(builder_, result, 1));
    machine_.set(Flag::Parity, builder_.CreateIsNull(builder_.CreateAnd(ones, 1)));
  }

  void set_by_logic(llvm::Value* result) {
    set_by_result(result);
    machine_.set(Flag::Carry, builder_.getFalse());
    machine_.set(Flag::Overflow, builder_.getFalse());
  }

  // By `left + right + carry`, or `left - right - carry`.
  void set_by_sum(bool subtracts, llvm::Value* left, llvm::Value* right,
                  llvm::Value* carry = nullptr) {
    const auto operation = subtracts ? llvm::Instruction::Sub : llvm::Instruction::Add;
    llvm::Type* wide = left->getType()->getExtendedType();
    const auto exact = [&](bool is_signed) {
      llvm::Value* sum =
          builder_.CreateBinOp(operation, builder_.CreateIntCast(left, wide, is_signed),
                               builder_.CreateIntCast(right, wide, is_signed));
      if (carry == nullptr) return sum;
      return builder_.CreateBinOp(operation, sum, builder_.CreateZExt(carry, wide));
    };
    llvm::Value* result = builder_.CreateTrunc(exact(false), left->getType());
    set_by_result(result);
    for (const auto& [flag, is_signed] : {std::pair{Flag::Carry, false}, {Flag::Overflow, true}}) {
      machine_.set(flag, builder_.CreateICmpNE(exact(is_signed),
                                               builder_.CreateIntCast(result, wide, is_signed)));
    }
  }

  // Whether a condition such as `nz` holds. Null if there is none of that name.
  llvm::Value* condition(llvm::StringRef name) {
    if (name == "po") name = "np";
    const bool negated = name.consume_front("n");
    const bool opposite = name.starts_with("a") || name.starts_with("g");
    llvm::Value* holds = nullptr;
    if (name == "e" || name == "z") holds = machine_.get(Flag::Zero);
    if (name == "s") holds = machine_.get(Flag::Sign);
    if (name == "o") holds = machine_.get(Flag::Overflow);
    if (name == "p" || name == "pe") holds = machine_.get(Flag::Parity);
    if (llvm::is_contained({"c", "b", "ae", "be", "a"}, name)) holds = machine_.get(Flag::Carry);
    if (llvm::is_contained({"l", "ge", "le", "g"}, name)) {
      holds = builder_.CreateXor(machine_.get(Flag::Sign), machine_.get(Flag::Overflow));
    }
    if (llvm::is_contained({"be", "a", "le", "g"}, name)) {
      holds = builder_.CreateOr(holds, machine_.get(Flag::Zero));
    }
    return holds == nullptr || negated == opposite ? holds : builder_.CreateNot(holds);
  }

 private:
  Builder& builder_;
  Machine& machine_;
};

}  // namespace refrace::pass::assembly
