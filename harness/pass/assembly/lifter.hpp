// Puts code that does the same in the place of one asm, with a hook for each shared access.
#pragma once

#include "assembly/instructions.hpp"

namespace refrace::pass::assembly {

class Lifter {
 public:
  Lifter(llvm::CallBase& call, const Block& block, const Sharing& sharing, Variables& variables)
      : call_(call),
        block_(block),
        builder_(&call),
        start_(new_block(builder_)),
        end_(new_block(builder_)),
        machine_(builder_, *start_, sharing, variables, usable_registers(block)),
        way_out_(machine_.new_variable(builder_.getInt32Ty())) {}

  // If it returns false, the asm is as it was.
  bool lift() {
    if (block_.has_other_directives || block_.ends_in_prefix() ||
        llvm::isa<llvm::InvokeInst>(call_)) {
      machine_.refuse();
    }
    builder_.SetInsertPoint(start_);
    take_inputs();
    run_statements(false);
    builder_.CreateBr(end_);
    if (llvm::any_of(block_.statements, std::mem_fn(&Statement::out_of_line))) {
      builder_.SetInsertPoint(new_block(builder_));
      run_statements(true);
      builder_.CreateUnreachable();
    }
    builder_.SetInsertPoint(end_);
    llvm::Value* result = give_outputs();
    if (block_.constraints.clobbers_memory) call_barrier(builder_, Barrier::Compiler);
    machine_.refused() ? discard() : commit(result);
    return !machine_.refused();
  }

 private:
  using Kind = Binding::Kind;

  // A load by cmpxchg16b expects, and writes back, whatever these hold.
  static std::bitset<kFirstUnnamed> usable_registers(const Block& block) {
    std::bitset<kFirstUnnamed> usable = block.constraints.claimed;
    if (llvm::any_of(block.statements, is_double_exchange)) usable.set(kRbx).set(kRcx);
    return usable;
  }

  void take_inputs() {
    for (const Binding& binding : block_.constraints.bindings) {
      if (binding.kind == Kind::Unknown) machine_.refuse();
      if (binding.is_output) continue;
      if (binding.kind == Kind::Register) machine_.set(binding.in, binding.argument);
      if (binding.kind == Kind::Pair) {
        machine_.set_pair_unless(builder_.getFalse(), to_integer(builder_, binding.argument, 16),
                                 8);
      }
    }
  }

  llvm::Value* value_of(const Binding& output) {
    if (output.kind == Kind::Register) return machine_.get(output.in);
    if (output.kind == Kind::Pair) return machine_.get_pair(kRdx, kRax, 8);
    return Flags(builder_, machine_).condition(output.condition);
  }

  llvm::Value* give_outputs() {
    llvm::Type* type = call_.getType();
    llvm::Value* result = type->isVoidTy() ? nullptr : llvm::PoisonValue::get(type);
    unsigned results = 0;
    for (const Binding& binding : block_.constraints.bindings) {
      if (!binding.is_output || binding.kind == Kind::Memory) continue;
      llvm::Value* value = value_of(binding);
      if (value == nullptr) {
        machine_.refuse();
        break;
      }
      value = from_integer(builder_, value, binding.type);
      if (binding.argument != nullptr) {
        builder_.CreateAlignedStore(value, binding.argument, llvm::Align(1));
      } else {
        result = type->isStructTy() ? builder_.CreateInsertValue(result, value, results++) : value;
      }
    }
    return result;
  }

  llvm::BasicBlock* block_at(std::size_t label) {
    llvm::BasicBlock*& block = labels_[label];
    if (block == nullptr) block = new_block(builder_);
    return block;
  }

  // Null if it leaves for somewhere unknown.
  llvm::BasicBlock* target_of(std::size_t jump) {
    const std::vector<Operand>& operands = block_.statements[jump].operands;
    if (operands.empty()) {
      const std::optional<std::size_t> label = find_label(block_, jump);
      return label ? block_at(*label) : nullptr;
    }
    Builder leaving(new_block(builder_));
    leaving.CreateStore(leaving.getInt32(operands[0].number + 1), way_out_);
    leaving.CreateBr(end_);
    return leaving.GetInsertBlock();
  }

  void run_jump(std::size_t index) {
    llvm::StringRef name = block_.statements[index].mnemonic;
    name.consume_front("j");
    llvm::Value* taken =
        name == "mp" ? builder_.getTrue() : Flags(builder_, machine_).condition(name);
    llvm::BasicBlock* target = target_of(index);
    if (taken == nullptr || target == nullptr) return machine_.refuse();
    llvm::BasicBlock* onward = new_block(builder_);
    builder_.CreateCondBr(taken, target, onward);
    builder_.SetInsertPoint(onward);
  }

  void run_statements(bool out_of_line) {
    for (const auto& [index, statement] : llvm::enumerate(block_.statements)) {
      if (statement.out_of_line != out_of_line) continue;
      if (!statement.label.empty()) {
        builder_.CreateBr(block_at(index));
        builder_.SetInsertPoint(block_at(index));
      } else if (!statement.target.empty()) {
        run_jump(index);
      } else {
        Interpreter(builder_, machine_, statement).run();
      }
    }
  }

  // All that is new comes from `start_` on, at the end of the function.
  void discard() {
    const auto added = llvm::make_range(start_->getIterator(), start_->getParent()->end());
    for (llvm::BasicBlock& block : added) block.dropAllReferences();
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(added)) block.eraseFromParent();
  }

  void commit(llvm::Value* result) {
    llvm::BasicBlock* before = call_.getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&call_);
    before->getTerminator()->setSuccessor(0, start_);
    builder_.CreateBr(after);
    after->getParent()->splice(after->getIterator(), after->getParent(), start_->getIterator(),
                               after->getParent()->end());
    if (auto* jumps = llvm::dyn_cast<llvm::CallBrInst>(&call_)) {
      builder_.SetInsertPoint(jumps);
      llvm::SwitchInst* choice = builder_.CreateSwitch(
          builder_.CreateLoad(builder_.getInt32Ty(), way_out_), jumps->getDefaultDest());
      for (unsigned i = 0; i < jumps->getNumIndirectDests(); ++i) {
        choice->addCase(builder_.getInt32(i + 1), jumps->getIndirectDest(i));
      }
    }
    replace(call_, result);
  }

  llvm::CallBase& call_;
  const Block& block_;
  Builder builder_;
  llvm::BasicBlock* start_;
  llvm::BasicBlock* end_;
  Machine machine_;
  // 0 at the asm's end, or else one more than the number of the label of `asm goto`.
  llvm::AllocaInst* way_out_;
  std::map<std::size_t, llvm::BasicBlock*> labels_;
};

}  // namespace refrace::pass::assembly
