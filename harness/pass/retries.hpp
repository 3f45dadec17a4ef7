// Whether a weak compare-exchange, having failed spuriously, is only tried again. A complete search
// then need not let it fail.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace refrace::pass {

// It follows the code from the failure, on which the value found is the one expected, to the head
// of the loop. There every variable must be as it was, and the way back to the exchange must only
// do what it did before.
class Retry {
 public:
  explicit Retry(llvm::AtomicCmpXchgInst& exchange) : exchange_(exchange) {}

  bool changes_nothing() {
    constexpr int kMostBlocks = 8;
    llvm::Instruction* from = exchange_.getNextNode();
    for (int blocks = 0; blocks < kMostBlocks; ++blocks) {
      llvm::BasicBlock* block = from->getParent();
      llvm::BasicBlock* next = next_block(*block);
      if (next == nullptr ||
          llvm::any_of(llvm::make_range(from->getIterator(), block->end()),
                       [](llvm::Instruction& each) { return each.mayHaveSideEffects(); })) {
        return false;
      }
      if (const Blocks way = way_from(next); !way.empty()) {
        return only_repeats(way) && llvm::all_of(next->phis(), [&](llvm::PHINode& variable) {
                 return value_of(variable.getIncomingValueForBlock(block)) == &variable;
               });
      }
      for (llvm::PHINode& merge : next->phis())
        known_[&merge] = value_of(merge.getIncomingValueForBlock(block));
      from = &next->front();
    }
    return false;
  }

 private:
  using Blocks = llvm::SmallSetVector<llvm::BasicBlock*, 16>;

  llvm::Value* value_of(llvm::Value* value) const {
    if (llvm::Value* merged = known_.lookup(value)) return merged;
    if (auto* cast = llvm::dyn_cast<llvm::CastInst>(value);
        cast != nullptr && cast->isNoopCast(cast->getModule()->getDataLayout())) {
      return value_of(cast->getOperand(0));
    }
    if (auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(value);
        part != nullptr && part->getAggregateOperand() == &exchange_) {
      return part->getIndices()[0] == 0 ? value_of(exchange_.getCompareOperand())
                                        : llvm::ConstantInt::getFalse(value->getContext());
    }
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(value)) {
      if (auto* condition = llvm::dyn_cast<llvm::ConstantInt>(value_of(choice->getCondition()))) {
        return value_of(condition->isOne() ? choice->getTrueValue() : choice->getFalseValue());
      }
    }
    return value;
  }

  // Null if that is not known.
  llvm::BasicBlock* next_block(llvm::BasicBlock& block) const {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (branch == nullptr) return nullptr;
    if (branch->isUnconditional()) return branch->getSuccessor(0);
    auto* condition = llvm::dyn_cast<llvm::ConstantInt>(value_of(branch->getCondition()));
    return condition != nullptr ? branch->getSuccessor(condition->isOne() ? 0 : 1) : nullptr;
  }

  // The blocks between there and the exchange. None if it can be reached in another way too.
  Blocks way_from(llvm::BasicBlock* head) const {
    Blocks way;
    way.insert(exchange_.getParent());
    for (std::size_t next = 0; next < way.size(); ++next) {
      if (way[next] == head) continue;
      if (way[next]->isEntryBlock() ||
          llvm::is_contained(llvm::predecessors(way[next]), exchange_.getParent()))
        return {};
      way.insert(llvm::pred_begin(way[next]), llvm::pred_end(way[next]));
    }
    return way;
  }

  // It may read or write, but not both, as a counter in memory would.
  bool only_repeats(const Blocks& way) const {
    bool reads = false;
    bool writes = false;
    for (llvm::BasicBlock* block : way) {
      for (llvm::Instruction& instruction : *block) {
        if (&instruction == &exchange_) break;
        auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
        if (llvm::isa<llvm::LoadInst>(instruction)) {
          reads = true;
        } else if (store != nullptr && store->isSimple()) {
          writes = true;
        } else if (instruction.mayHaveSideEffects() || instruction.mayReadFromMemory()) {
          return false;
        }
      }
    }
    return !(reads && writes);
  }

  llvm::AtomicCmpXchgInst& exchange_;
  llvm::SmallDenseMap<llvm::Value*, llvm::Value*> known_;
};

}  // namespace refrace::pass
