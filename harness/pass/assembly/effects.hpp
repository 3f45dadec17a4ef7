// What an asm may do that matters to other threads. This needs no more than the kinds of operands,
// so it holds for instructions that the lifter does not know.
#pragma once

#include "assembly/statements.hpp"
#include "hooks.hpp"
#include "sharing.hpp"

namespace refrace::pass::assembly {

// Whether it is one of these, with or without the letter that gives a size.
inline bool is_one_of(llvm::StringRef mnemonic, std::initializer_list<llvm::StringRef> names) {
  return llvm::any_of(names, [&](llvm::StringRef name) {
    return mnemonic.starts_with(name) && mnemonic.size() <= name.size() + 1 &&
           llvm::StringRef("bwlqd").contains(mnemonic.drop_front(name.size()));
  });
}

inline bool is_hint(const Statement& statement) {
  return statement.mnemonic.starts_with("prefetch") ||
         is_one_of(statement.mnemonic, {"nop", "clflush", "clflushopt", "clwb", "cldemote"});
}

inline bool is_shared(const Operand& operand, const Sharing& sharing) {
  return operand.is_memory() && !operand.in_segment && !operand.is_on_stack() &&
         (operand.pointer == nullptr || sharing.may_be_shared(operand.pointer));
}

// With or without the prefix.
inline bool is_locked(const Statement& statement) {
  return statement.locked || (is_one_of(statement.mnemonic, {"xchg"}) &&
                              llvm::any_of(statement.operands, std::mem_fn(&Operand::is_memory)));
}

inline bool is_double_exchange(const Statement& statement) {
  return statement.operands.size() == 1 &&
         (statement.mnemonic == "cmpxchg8b" || statement.mnemonic == "cmpxchg16b");
}

inline std::optional<Barrier> fence_of(const Statement& statement) {
  if (is_one_of(statement.mnemonic, {"mfence", "cpuid", "serialize"})) return Barrier::Full;
  if (is_one_of(statement.mnemonic, {"sfence", "lfence"})) return Barrier::AcquireRelease;
  return std::nullopt;
}

inline bool may_touch_shared_memory(const Block& block, std::size_t index, const Sharing& sharing) {
  const Statement& statement = block.statements[index];
  const std::string& mnemonic = statement.mnemonic;
  const bool moves_control_state =
      is_one_of(mnemonic, {"stmxcsr", "ldmxcsr", "vstmxcsr", "vldmxcsr", "fstcw", "fnstcw", "fldcw",
                           "fstsw", "fnstsw", "fstenv", "fnstenv", "fldenv"});
  if (is_hint(statement) || moves_control_state || is_one_of(mnemonic, {"lea"})) return false;
  if (mnemonic == kUnknownBytes) {
    return block.constraints.clobbers_memory ||
           llvm::any_of(block.constraints.bindings, [&](const Binding& binding) {
             return binding.kind == Binding::Kind::Memory &&
                    sharing.may_be_shared(binding.argument);
           });
  }
  if (!statement.target.empty()) return statement.operands.empty() && !find_label(block, index);
  if (statement.operands.empty() &&
      is_one_of(mnemonic, {"movs", "stos", "lods", "cmps", "scas", "xlat"})) {
    return true;
  }
  constexpr int kSystemCall = 0x80;
  if (mnemonic == "int") {
    return !statement.operands.empty() && statement.operands[0].number == kSystemCall;
  }
  return is_one_of(mnemonic,
                   {"syscall", "sysenter", "call", "xbegin", "maskmovdqu", "movdir64b"}) ||
         llvm::any_of(statement.operands,
                      [&](const Operand& operand) { return is_shared(operand, sharing); });
}

inline bool may_touch_shared_memory(const Block& block, const Sharing& sharing) {
  for (std::size_t i = 0; i < block.statements.size(); ++i) {
    if (may_touch_shared_memory(block, i, sharing)) return true;
  }
  return block.ends_in_prefix();
}

}  // namespace refrace::pass::assembly
