// What each instruction that we read does, jumps aside.
#pragma once

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "assembly/flags.hpp"

namespace refrace::pass::assembly {

// In bytes, or 0 if it is no such letter.
inline unsigned size_of_suffix(llvm::StringRef letter) {
  const std::size_t position = letter.size() == 1 ? llvm::StringRef("bwlq").find(letter[0]) : 4;
  return position < 4 ? 1U << position : 0;
}

// Made for one statement.
class Interpreter {
 public:
  Interpreter(Builder& builder, Machine& machine, const Statement& statement)
      : builder_(builder),
        machine_(machine),
        flags_(builder, machine),
        statement_(statement),
        operands_(statement.operands),
        locked_(is_locked(statement)) {}

  void run() {
    if (statement_.repeated || !(run_fence() || run_conditional() || run_special_move() ||
                                 run_arithmetic() || run_exchange() || run_bits())) {
      machine_.refuse();
    }
  }

 private:
  using Operation = AtomicOperation;

  // Whether it is that instruction, with so many operands. If so, its size is known from now on.
  bool is(llvm::StringRef name, std::size_t operands, unsigned usual_size = 0) {
    llvm::StringRef suffix = statement_.mnemonic;
    if (operands_.size() != operands || !suffix.consume_front(name)) return false;
    size_ = size_of_suffix(suffix);
    if (!suffix.empty()) return size_ != 0;
    for (const Operand& operand : operands_) size_ = size_ != 0 ? size_ : operand.size;
    if (size_ == 0) size_ = usual_size;
    return size_ != 0 && size_ <= 8;
  }

  Place destination() { return machine_.place(operands_[0], size_); }
  llvm::Value* read(std::size_t operand) {
    return machine_.read(machine_.place(operands_[operand], size_));
  }
  llvm::Value* constant(std::int64_t value) {
    return llvm::ConstantInt::getSigned(builder_.getIntNTy(8 * size_), value);
  }

  // The access that this instruction makes in one piece, if other threads can tell.
  std::optional<AtomicAccess> locked_access(const Place& place, Operation operation) {
    if (!locked_) return std::nullopt;
    const std::optional<AtomicAccess> access = machine_.shared(place, operation);
    if (!access) call_barrier(builder_, Barrier::Full);
    return access;
  }

  // These three give the old value.
  llvm::Value* load_then_store(const Place& place,
                               llvm::function_ref<llvm::Value*(llvm::Value*)> next) {
    llvm::Value* old = machine_.read(place);
    machine_.write(place, next(old));
    return old;
  }

  llvm::Value* update(const Place& place, Operation operation, llvm::Value* operand) {
    if (const auto access = locked_access(place, operation)) {
      return call_atomic(builder_, *access, operand);
    }
    return load_then_store(place, [&](llvm::Value* old) { return apply(operation, old, operand); });
  }

  llvm::Value* compare_exchange(const Place& place, llvm::Value* expected, llvm::Value* desired) {
    if (!place.operand.is_memory()) machine_.refuse();
    if (const auto access = locked_access(place, Operation::CompareExchange)) {
      return call_atomic(builder_, *access, desired, expected);
    }
    // One that fails writes back what it read.
    return load_then_store(place, [&](llvm::Value* old) {
      return builder_.CreateSelect(builder_.CreateICmpEQ(old, expected), desired, old);
    });
  }

  llvm::Value* apply(Operation operation, llvm::Value* old, llvm::Value* operand) {
    return llvm::buildAtomicRMWValue(instruction_for(operation), builder_, old, operand);
  }

  bool run_fence() {
    const bool changes_nothing = (is("or", 2, 4) || is("add", 2, 4)) &&
                                 operands_[1].kind == Operand::Kind::Immediate &&
                                 operands_[1].understood && operands_[1].number == 0;
    if (locked_ && changes_nothing && operands_[0].is_on_stack()) {
      call_barrier(builder_, Barrier::Full);
    } else if (statement_.mnemonic.ends_with("fence") && fence_of(statement_)) {
      call_barrier(builder_, *fence_of(statement_));
    } else if (statement_.mnemonic == "pause") {
      call_pause(builder_);
    } else {
      return is_hint(statement_);
    }
    return true;
  }

  bool run_conditional() {
    llvm::StringRef name = statement_.mnemonic;
    const bool sets = name.consume_front("set");
    if (!sets && !name.consume_front("cmov")) return false;
    llvm::Value* holds = flags_.condition(name);
    if (holds == nullptr && size_of_suffix(name.take_back()) != 0) {
      holds = flags_.condition(name.drop_back());
    }
    if (holds == nullptr || operands_.size() != (sets ? 1 : 2)) return false;
    size_ = sets ? 1 : operands_[0].size;
    if (size_ == 0) return false;
    machine_.write(destination(), sets ? to_integer(builder_, holds, 1)
                                       : builder_.CreateSelect(holds, read(1), read(0)));
    return true;
  }

  bool run_special_move() {
    if (operands_.size() != 2) return false;
    const auto is_vector = [](const Operand& operand) {
      return operand.kind == Operand::Kind::Register && operand.size == kVectorSize;
    };
    if (llvm::any_of(operands_, is_vector)) return run_vector_move();
    llvm::StringRef name = statement_.mnemonic;
    const bool is_signed = name.consume_front("movs");
    if (!is_signed && !name.consume_front("movz")) return false;
    // movzbl and movzb, or movzx and movsxd.
    const bool operand_says = name.consume_front("x");
    size_ = operand_says && name == "d" ? 4 : size_of_suffix(name.take_front());
    if (operand_says && name.empty()) size_ = operands_[1].size;
    const unsigned wider = operands_[0].size;
    if (size_ == 0 || size_ >= wider || name.size() > 2) return false;
    llvm::Value* value = builder_.CreateIntCast(read(1), builder_.getIntNTy(8 * wider), is_signed);
    machine_.write(machine_.place(operands_[0], wider), value);
    return true;
  }

  // Only the aligned moves of 16 bytes are atomic.
  bool run_vector_move() {
    llvm::StringRef name = statement_.mnemonic;
    name.consume_front("v");
    const bool has_memory = operands_[0].is_memory() || operands_[1].is_memory();
    size_ = 0;
    if (name == "movd" || (name == "movss" && has_memory)) size_ = 4;
    if (name == "movq" || (name == "movsd" && has_memory)) size_ = 8;
    if (name == "movdqa" || name == "movaps" || name == "movapd") size_ = kVectorSize;
    // With a register of 8 bytes, movd is another name for movq.
    if (name == "movd" && (operands_[0].size == 8 || operands_[1].size == 8)) size_ = 8;
    if (size_ != 0) machine_.write(destination(), read(1));
    return size_ != 0;
  }

  void run_sum(Operation operation, llvm::Value* operand, llvm::Value* carry = nullptr) {
    llvm::Value* whole = carry != nullptr
                             ? builder_.CreateAdd(operand, to_integer(builder_, carry, size_))
                             : operand;
    llvm::Value* old = update(destination(), operation, whole);
    flags_.set_by_sum(operation == Operation::Sub, old, operand, carry);
  }

  void run_step(Operation operation) {
    llvm::Value* carry = machine_.get(Flag::Carry);
    run_sum(operation, constant(1));
    machine_.set(Flag::Carry, carry);
  }

  void run_logic(Operation operation) {
    llvm::Value* operand = read(1);
    flags_.set_by_logic(apply(operation, update(destination(), operation, operand), operand));
  }

  void run_negation() {
    const auto negated = [&](llvm::Value* old) { return builder_.CreateNeg(old); };
    const Place place = destination();
    const auto access = locked_access(place, Operation::BeginUpdate);
    llvm::Value* old =
        access ? call_update(builder_, *access, negated) : load_then_store(place, negated);
    flags_.set_by_sum(true, constant(0), old);
  }

  bool run_arithmetic() {
    if (is("mov", 2) || is("movabs", 2)) {
      machine_.write(destination(), read(1));
    } else if (is("lea", 2)) {
      llvm::Value* address = machine_.place(operands_[1], size_).address;
      if (address == nullptr) return false;
      machine_.write(destination(), to_integer(builder_, address, size_));
    } else if (is("add", 2)) {
      run_sum(Operation::Add, read(1));
    } else if (is("sub", 2)) {
      run_sum(Operation::Sub, read(1));
    } else if (is("adc", 2)) {
      run_sum(Operation::Add, read(1), machine_.get(Flag::Carry));
    } else if (is("sbb", 2)) {
      run_sum(Operation::Sub, read(1), machine_.get(Flag::Carry));
    } else if (is("inc", 1)) {
      run_step(Operation::Add);
    } else if (is("dec", 1)) {
      run_step(Operation::Sub);
    } else if (is("and", 2)) {
      run_logic(Operation::And);
    } else if (is("or", 2)) {
      run_logic(Operation::Or);
    } else if (is("xor", 2)) {
      run_logic(Operation::Xor);
    } else if (is("not", 1)) {
      update(destination(), Operation::Xor, constant(-1));
    } else if (is("neg", 1)) {
      run_negation();
    } else if (is("cmp", 2)) {
      flags_.set_by_sum(true, read(0), read(1));
    } else if (is("test", 2)) {
      flags_.set_by_logic(builder_.CreateAnd(read(0), read(1)));
    } else if (statement_.mnemonic == "stc" || statement_.mnemonic == "clc") {
      machine_.set(Flag::Carry, builder_.getInt1(statement_.mnemonic == "stc"));
    } else {
      return false;
    }
    return true;
  }

  bool run_exchange() {
    if (is("xchg", 2)) {
      const std::size_t memory = operands_[1].is_memory() ? 1 : 0;
      const Place other = machine_.place(operands_[1 - memory], size_);
      machine_.write(other, update(machine_.place(operands_[memory], size_), Operation::Exchange,
                                   machine_.read(other)));
    } else if (is("xadd", 2) && operands_[0].is_memory()) {
      llvm::Value* operand = read(1);
      llvm::Value* old = update(destination(), Operation::Add, operand);
      flags_.set_by_sum(false, old, operand);
      machine_.write(machine_.place(operands_[1], size_), old);
    } else if (is("cmpxchg", 2)) {
      llvm::Value* expected = machine_.get({kRax, size_});
      llvm::Value* old = compare_exchange(destination(), expected, read(1));
      flags_.set_by_sum(true, expected, old);
      machine_.set_unless(machine_.get(Flag::Zero), {kRax, size_}, old);
    } else if (is_double_exchange(statement_)) {
      size_ = statement_.mnemonic == "cmpxchg8b" ? 8 : 16;
      llvm::Value* expected = machine_.get_pair(kRdx, kRax, size_ / 2);
      llvm::Value* old =
          compare_exchange(destination(), expected, machine_.get_pair(kRcx, kRbx, size_ / 2));
      machine_.set(Flag::Zero, builder_.CreateICmpEQ(old, expected));
      machine_.set_pair_unless(machine_.get(Flag::Zero), old, size_ / 2);
    } else {
      return false;
    }
    return true;
  }

  void run_bit_test(std::optional<Operation> operation) {
    const unsigned bits = 8 * size_;
    llvm::Value* index = read(1);
    Place place = destination();
    // A register may name a bit beyond the word, on either side.
    if (place.address != nullptr && operands_[1].kind == Operand::Kind::Register) {
      llvm::Value* words = builder_.CreateAShr(index, llvm::Log2_32(bits));
      place.address = builder_.CreateGEP(index->getType(), place.address, words);
    }
    llvm::Value* mask = builder_.CreateShl(constant(1), builder_.CreateAnd(index, bits - 1));
    llvm::Value* operand = operation == Operation::And ? builder_.CreateNot(mask) : mask;
    llvm::Value* old = operation ? update(place, *operation, operand) : machine_.read(place);
    machine_.set(Flag::Carry, builder_.CreateIsNotNull(builder_.CreateAnd(old, mask)));
  }

  // Only by a constant, and by less than the width.
  bool run_shift(llvm::StringRef name) {
    const bool by_one = operands_.size() == 1;
    if (!by_one && (operands_[1].kind != Operand::Kind::Immediate || !operands_[1].understood)) {
      return false;
    }
    const std::uint64_t count = by_one ? 1 : operands_[1].number;
    const std::uint64_t bits = std::uint64_t{8} * size_;
    if (count == 0 || count >= bits) return false;
    const bool leftward = name.ends_with("l");
    const bool rotates = name.starts_with("ro");
    llvm::Value* result = nullptr;
    llvm::Value* old = load_then_store(destination(), [&](llvm::Value* value) {
      result = leftward        ? builder_.CreateShl(value, count)
               : name == "sar" ? builder_.CreateAShr(value, count)
                               : builder_.CreateLShr(value, count);
      if (!rotates) return result;
      return result = builder_.CreateOr(result, leftward ? builder_.CreateLShr(value, bits - count)
                                                         : builder_.CreateShl(value, bits - count));
    });
    if (!rotates) flags_.set_by_result(result);
    llvm::Value* last_out = builder_.CreateLShr(old, leftward ? bits - count : count - 1);
    machine_.set(Flag::Carry, builder_.CreateTrunc(last_out, builder_.getInt1Ty()));
    machine_.set(Flag::Overflow, builder_.CreateIsNeg(builder_.CreateXor(old, result)));
    return true;
  }

  bool run_bits() {
    for (const llvm::StringRef name : {"shl", "sal", "shr", "sar", "rol", "ror"}) {
      if (is(name, 1) || is(name, 2)) return run_shift(name);
    }
    using Row = std::pair<llvm::StringRef, std::optional<Operation>>;
    for (const auto& [name, operation] : {Row{"bt", std::nullopt},
                                          {"bts", Operation::Or},
                                          {"btr", Operation::And},
                                          {"btc", Operation::Xor}}) {
      if (!is(name, 2, 4)) continue;
      run_bit_test(operation);
      return true;
    }
    return false;
  }

  Builder& builder_;
  Machine& machine_;
  Flags flags_;
  const Statement& statement_;
  const std::vector<Operand>& operands_;
  bool locked_;
  unsigned size_ = 0;
};

}  // namespace refrace::pass::assembly
