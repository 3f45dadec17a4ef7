// Tells the race check of every access that is not atomic.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "library_functions.hpp"
#include "straight_line.hpp"
#include "thunks.hpp"

namespace refrace::pass {

class PlainAccesses {
 public:
  explicit PlainAccesses(const Sharing& sharing) : sharing_(sharing) {}

  void announce(llvm::Function& function) {
    for (const Line& line : straight_lines(function)) {
      for (llvm::Instruction* instruction : line) {
        if (is_real_call(*instruction)) {
          announce_pending();
          announce_call(llvm::cast<llvm::CallBase>(*instruction));
        } else if (!instruction->isAtomic() && sharing_.is_shared_access(*instruction)) {
          note(*instruction);
        }
      }
      announce_pending();
    }
  }

 private:
  static constexpr llvm::StringLiteral kRead = "read";
  static constexpr llvm::StringLiteral kWrite = "write";

  static bool accesses_vptr(const llvm::Value* value) {
    const auto* access = llvm::dyn_cast<llvm::Instruction>(value);
    const llvm::MDNode* type =
        access != nullptr ? access->getMetadata(llvm::LLVMContext::MD_tbaa) : nullptr;
    return type != nullptr && type->isTBAAVtableAccess();
  }

  // Unoptimised code says nothing of types, but names the table.
  static bool sets_vptr(const llvm::StoreInst& store) {
    const llvm::Value* value = store.getValueOperand();
    if (!value->getType()->isPointerTy()) return false;
    const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(value->stripInBoundsOffsets());
    return accesses_vptr(&store) || (table != nullptr && table->getName().starts_with("_ZTV"));
  }

  // With no call between them, a thread's accesses to one place all race with the same others. The
  // first write stands for them all, or else the first read.
  void note(llvm::Instruction& access) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    const llvm::TypeSize size =
        access.getModule()->getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access));
    if (size.isScalable() || accesses_vptr(address->stripInBoundsOffsets())) return;
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
    if (store != nullptr && sets_vptr(*store)) return announce_vptr(*store);
    llvm::Instruction*& chosen = pending_[{address, size.getFixedValue()}];
    if (chosen == nullptr || (store != nullptr && llvm::isa<llvm::LoadInst>(chosen))) {
      chosen = &access;
    }
  }

  void announce_pending() {
    for (const auto& [place, access] : pending_) {
      Builder builder(access);
      call_hook(builder, llvm::isa<llvm::StoreInst>(access) ? kWrite : kRead,
                {place.first, builder.getInt64(place.second)});
    }
    pending_.clear();
  }

  // A destructor that stores the table that is there already harms no virtual call.
  void announce_vptr(llvm::StoreInst& store) {
    Builder builder(&store);
    llvm::LoadInst* old = builder.CreateLoad(builder.getPtrTy(), store.getPointerOperand(), true);
    old->setNoSanitizeMetadata();
    llvm::Value* same = builder.CreateICmpEQ(old, store.getValueOperand());
    announce_block(builder, kWrite, store.getPointerOperand(),
                   builder.CreateSelect(same, builder.getInt64(0), builder.getInt64(8)));
  }

  void announce_block(Builder& builder, llvm::StringRef hook, llvm::Value* address,
                      llvm::Value* size) {
    if (!address->getType()->isPointerTy() || !size->getType()->isIntegerTy() ||
        !sharing_.may_be_shared(address)) {
      return;
    }
    call_hook(builder, hook, {address, to_integer(builder, size, 8)});
  }

  void announce_call(llvm::CallBase& call) {
    if (call.hasMetadata(llvm::LLVMContext::MD_nosanitize)) return;
    Builder builder(&call);
    for (unsigned i = 0; i < call.arg_size(); ++i) {
      if (!call.isByValArgument(i)) continue;
      const auto size =
          module_of(builder).getDataLayout().getTypeStoreSize(call.getParamByValType(i));
      announce_block(builder, kRead, call.getArgOperand(i), builder.getInt64(size));
    }
    const llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr || !callee->isDeclarationForLinker()) return;
    const llvm::StringRef name = callee->getName();
    if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
      if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block)) {
        announce_block(builder, kRead, copy->getRawSource(), copy->getLength());
      }
      announce_block(builder, kWrite, block->getRawDest(), block->getLength());
    } else if (name.starts_with("llvm.masked.load") || name.starts_with("llvm.masked.gather")) {
      announce_lanes(builder, kRead, call.getType(), call.getArgOperand(0),
                     call.getArgOperand(call.arg_size() - 2));
    } else if (name.starts_with("llvm.masked.store") || name.starts_with("llvm.masked.scatter")) {
      announce_lanes(builder, kWrite, call.getArgOperand(0)->getType(), call.getArgOperand(1),
                     call.getArgOperand(call.arg_size() - 1));
    } else if (const BlockFunction* function = find_function(kBlockFunctions, name)) {
      announce_blocks(builder, call, *function);
    } else if (const StringCall* string = find_function(kStringFunctions, name)) {
      announce_string(builder, call, *string);
    }
  }

  // `where` is the address of the first lane, or a vector with that of each.
  void announce_lanes(Builder& builder, llvm::StringRef hook, llvm::Type* type, llvm::Value* where,
                      llvm::Value* mask) {
    auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    if (vector == nullptr) return;
    llvm::Type* element = vector->getElementType();
    llvm::Value* size =
        builder.getInt64(module_of(builder).getDataLayout().getTypeStoreSize(element));
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      llvm::Value* address = where->getType()->isVectorTy()
                                 ? builder.CreateExtractElement(where, lane)
                                 : builder.CreateConstGEP1_32(element, where, lane);
      llvm::Value* used = builder.CreateExtractElement(mask, lane);
      announce_block(builder, hook, address, builder.CreateSelect(used, size, builder.getInt64(0)));
    }
  }

  void announce_blocks(Builder& builder, llvm::CallBase& call, const BlockFunction& function) {
    if (function.size >= static_cast<int>(call.arg_size())) return;
    for (const auto& [hook, argument] : {std::pair{kRead, function.read},
                                         {kRead, function.also_read},
                                         {kWrite, function.written}}) {
      if (argument == kNone) continue;
      announce_block(builder, hook, call.getArgOperand(argument),
                     call.getArgOperand(function.size));
    }
  }

  // The engine reads the strings, so a target's own function of such a name must not be taken for
  // libc's. Its parameters are all that there is to go by.
  static void announce_string(Builder& builder, llvm::CallBase& call, const StringCall& string) {
    using detail::StringFunction;
    if (std::max({0, string.second, string.limit}) >= static_cast<int>(call.arg_size())) return;
    llvm::Value* first = call.getArgOperand(0);
    llvm::Value* second = string.second != kNone ? call.getArgOperand(string.second)
                                                 : llvm::Constant::getNullValue(builder.getPtrTy());
    llvm::Value* limit =
        string.limit != kNone ? call.getArgOperand(string.limit) : builder.getInt64(SIZE_MAX);
    const bool seeks_one = string.function == StringFunction::FindCharacter ||
                           string.function == StringFunction::FindByte;
    if (first->getType() != builder.getPtrTy() || limit->getType() != builder.getInt64Ty() ||
        second->getType() !=
            (seeks_one ? static_cast<llvm::Type*>(builder.getInt32Ty()) : builder.getPtrTy())) {
      return;
    }
    if (seeks_one) second = builder.CreateIntToPtr(second, builder.getPtrTy());
    call_hook(builder, "string_function",
              {builder.getInt32(static_cast<int>(string.function)), first, second, limit});
  }

  const Sharing& sharing_;
  // By address and size.
  llvm::MapVector<std::pair<llvm::Value*, std::uint64_t>, llvm::Instruction*> pending_;
};

}  // namespace refrace::pass
