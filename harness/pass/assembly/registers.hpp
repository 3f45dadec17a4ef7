// x86-64's general registers.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace refrace::pass::assembly {

enum RegisterNumber : unsigned { kRax, kRcx, kRdx, kRbx, kRsp, kRip = 16, kFirstUnnamed };

struct Register {
  // From kFirstUnnamed on, one that the compiler would have chosen for an operand.
  unsigned number = 0;
  unsigned size = 8;
  bool high_byte = false;
};

inline std::optional<Register> register_named(llvm::StringRef name) {
  static constexpr llvm::StringRef kWords[] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
  name.consume_front("%");
  if (name == "rip") return Register{kRip};
  for (unsigned number = 0; number < std::size(kWords); ++number) {
    const llvm::StringRef word = kWords[number];
    const llvm::StringRef stem = number < kRsp ? word.take_front() : word;
    if (name == word) return Register{number, 2};
    if (name.drop_front(name.empty() ? 0 : 1) == word) {
      if (name[0] == 'e' || name[0] == 'r') return Register{number, name[0] == 'e' ? 4U : 8U};
    } else if (name.size() == stem.size() + 1 && name.starts_with(stem)) {
      if (name.back() == 'l') return Register{number, 1};
      if (name.back() == 'h' && number < kRsp) return Register{number, 1, true};
    }
  }
  unsigned number = 0;
  if (!name.consume_front("r") || name.consumeInteger(10, number) || number < 8 || number > 15) {
    return std::nullopt;
  }
  for (const auto& [suffix, size] : {std::pair{"", 8U}, {"d", 4}, {"w", 2}, {"b", 1}}) {
    if (name == suffix) return Register{number, size};
  }
  return std::nullopt;
}

}  // namespace refrace::pass::assembly
