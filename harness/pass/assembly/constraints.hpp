// What the operands `$0`, `$1`... of an asm stand for.
#pragma once

#include <llvm/IR/InlineAsm.h>

#include <bitset>

#include "assembly/registers.hpp"
#include "values.hpp"

namespace refrace::pass::assembly {

inline constexpr unsigned kVectorSize = 16;

struct Binding {
  // A Pair is rdx:rax. A Condition is an output such as `=@ccz`, and a Label one of `asm goto`.
  enum class Kind { Unknown, Register, Pair, Memory, Constant, Condition, Label };
  Kind kind = Kind::Unknown;
  bool is_output = false;
  Register in;
  llvm::Type* type = nullptr;
  // An input's value. Of memory, and of an output that is not returned, the address.
  llvm::Value* argument = nullptr;
  std::int64_t number = 0;  // a constant's value, or which of the labels
  std::string condition;
};

class Constraints {
 public:
  explicit Constraints(const llvm::CallBase& call) : call_(call) {
    for (auto& constraint :
         llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->ParseConstraints()) {
      for (const auto& alternative : constraint.multipleAlternatives) {
        llvm::append_range(constraint.Codes, alternative.Codes);
      }
      if (constraint.Type == llvm::InlineAsm::isClobber) {
        clobbers_memory |= constraint.Codes[0] == "{memory}";
        claim(constraint.Codes[0]);
      } else {
        bindings.push_back(bind(constraint));
      }
    }
  }

  std::vector<Binding> bindings;
  bool clobbers_memory = false;
  // The registers that it has told the compiler of.
  std::bitset<kFirstUnnamed> claimed;

 private:
  using Kind = Binding::Kind;
  using Codes = llvm::InlineAsm::ConstraintCodeVector;

  static bool allows(const Codes& codes, llvm::StringRef letters) {
    return llvm::any_of(codes, [&](const std::string& code) {
      return code.size() == 1 && letters.contains(code[0]);
    });
  }

  // The number that the compiler would write into the instruction, in preference to a register.
  static std::optional<std::int64_t> immediate(const Codes& codes, const llvm::Value* value) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
    if (constant == nullptr || constant->getBitWidth() > 64) return std::nullopt;
    const std::uint64_t bits = constant->getZExtValue();
    const std::int64_t number =
        constant->getBitWidth() == 1 ? static_cast<std::int64_t>(bits) : constant->getSExtValue();
    if (allows(codes, "inX") || (allows(codes, "e") && llvm::isInt<32>(number)) ||
        (allows(codes, "K") && llvm::isInt<8>(number))) {
      return number;
    }
    for (const auto& [letter, width] :
         {std::pair{"M", 2}, {"I", 5}, {"J", 6}, {"O", 7}, {"N", 8}, {"Z", 32}}) {
      if (allows(codes, letter) && llvm::isUIntN(width, bits)) return bits;
    }
    return std::nullopt;
  }

  std::optional<Register> claim(llvm::StringRef code) {
    if (!code.consume_front("{") || !code.consume_back("}")) return std::nullopt;
    const std::optional<Register> named = register_named(code);
    if (named) claimed.set(named->number);
    return named;
  }

  Binding bind(const llvm::InlineAsm::ConstraintInfo& constraint) {
    if (constraint.Type == llvm::InlineAsm::isLabel) {
      return {.kind = Kind::Label, .number = labels_++};
    }
    Binding binding{.is_output = constraint.Type == llvm::InlineAsm::isOutput};
    if (constraint.hasArg()) {
      binding.argument = call_.getArgOperand(arguments_);
      binding.type = constraint.isIndirect ? call_.getParamElementType(arguments_)
                                           : binding.argument->getType();
      ++arguments_;
    } else {
      llvm::Type* all = call_.getType();
      binding.type = all->isStructTy() ? all->getStructElementType(results_++) : all;
    }
    const Codes& codes = constraint.Codes;
    // An output that may be a register, as `=rm`, is the asm's result and no access of its own.
    if (constraint.isIndirect && allows(codes, "moV") &&
        !(binding.is_output && allows(codes, kGeneral))) {
      binding.kind = Kind::Memory;
    } else if (constraint.isIndirect && !binding.is_output) {
      binding.kind = Kind::Unknown;
    } else if (const auto number =
                   binding.is_output ? std::nullopt : immediate(codes, binding.argument)) {
      binding.kind = Kind::Constant;
      binding.number = *number;
    } else if (!codes.empty()) {
      place_in_register(binding, codes);
    }
    return binding;
  }

  void place_in_register(Binding& binding, const Codes& codes) {
    const unsigned size = word_size(binding.type, call_.getModule()->getDataLayout());
    if (size == 0) return;
    binding.in = {kFirstUnnamed + static_cast<unsigned>(bindings.size()), size};
    llvm::StringRef first = codes[0];
    if (std::size_t tied = 0; !first.getAsInteger(10, tied)) {
      const Binding& output = bindings[tied];
      if (output.kind == Kind::Register || output.kind == Kind::Pair) binding.kind = output.kind;
      binding.in = output.in;
    } else if (first.consume_front("{@cc")) {
      binding.kind = Kind::Condition;
      binding.condition = first.drop_back();
    } else if (allows(codes, "xv")) {
      binding.kind = Kind::Register;
      binding.in.size = kVectorSize;
    } else if (size > 8) {
      if (first != "A") return;
      binding.kind = Kind::Pair;
      claimed.set(kRax).set(kRdx);
    } else if (allows(codes, kGeneral)) {
      binding.kind = Kind::Register;
    } else if (const std::optional<Register> named = claim(first)) {
      binding.kind = Kind::Register;
      binding.in.number = named->number;
    }
  }

  static constexpr llvm::StringLiteral kGeneral = "rqQRlpX";

  const llvm::CallBase& call_;
  unsigned arguments_ = 0;
  unsigned results_ = 0;
  int labels_ = 0;
};

}  // namespace refrace::pass::assembly
