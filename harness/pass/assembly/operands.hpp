// Reads an instruction's operand, in either dialect.
#pragma once

#include "assembly/constraints.hpp"
#include "assembly/text.hpp"

namespace refrace::pass::assembly {

struct Operand {
  enum class Kind { Other, Register, Immediate, Memory, Label };
  Kind kind = Kind::Other;
  // Otherwise only its kind is known.
  bool understood = true;
  unsigned size = 0;  // 0 if it does not say
  Register in;
  // An immediate, or which label of `asm goto`. An address is the sum of this, of `pointer`, and of
  // each register times its scale.
  std::int64_t number = 0;
  llvm::Value* pointer = nullptr;
  llvm::SmallVector<std::pair<Register, std::int64_t>, 2> scaled;
  bool in_segment = false;

  bool is_memory() const { return kind == Kind::Memory; }
  bool is_on_stack() const {
    return llvm::any_of(scaled, [](const auto& term) { return term.first.number == kRsp; });
  }
};

class OperandReader {
 public:
  OperandReader(const Constraints& constraints, const llvm::Module& module)
      : constraints_(constraints), module_(module) {}

  Operand read(llvm::StringRef text, bool is_intel) const {
    return is_intel ? read_intel(text) : read_att(text);
  }

 private:
  using Kind = Operand::Kind;

  static Operand unknown(Kind kind) { return {.kind = kind, .understood = false}; }
  static Operand of(Register in) { return {.kind = Kind::Register, .size = in.size, .in = in}; }

  static Operand modified(Register in, llvm::StringRef modifier) {
    if (modifier == "a") return {.kind = Kind::Memory, .scaled = {{in, 1}}};
    if (modifier.empty() || (modifier == "x" && in.size == kVectorSize)) return of(in);
    if (in.size == kVectorSize) return unknown(Kind::Other);
    for (const auto& [letter, size] :
         {std::pair{"b", 1U}, {"h", 1}, {"w", 2}, {"k", 4}, {"q", 8}}) {
      if (modifier == letter) return of({in.number, size, modifier == "h"});
    }
    return unknown(Kind::Other);
  }

  // A register, or a mention of one of the asm's operands.
  std::optional<Operand> read_name(llvm::StringRef text) const {
    if (const auto named = register_named(text.lower())) return of(*named);
    if (text.count(kMention) != 2 || text.front() != kMention || text.back() != kMention) {
      return std::nullopt;
    }
    const auto [digits, modifier] = text.drop_front().drop_back().split(':');
    std::size_t index = 0;
    if (digits.getAsInteger(10, index) || index >= constraints_.bindings.size()) {
      return unknown(Kind::Other);
    }
    const Binding& binding = constraints_.bindings[index];
    switch (binding.kind) {
      case Binding::Kind::Register:
        return modified(binding.in, modifier);
      case Binding::Kind::Memory:
        return Operand{
            .kind = Kind::Memory, .number = modifier == "H" ? 8 : 0, .pointer = binding.argument};
      case Binding::Kind::Constant:
        return Operand{.kind = Kind::Immediate,
                       .number = modifier == "n" ? -binding.number : binding.number};
      case Binding::Kind::Label:
        return Operand{.kind = Kind::Label, .number = binding.number};
      default:
        return unknown(modifier == "a" ? Kind::Memory : Kind::Other);
    }
  }

  // Adds a product such as `8`, `rcx*4` or `counter`.
  void add_term(Operand& sum, llvm::StringRef term, std::int64_t scale) const {
    std::optional<Operand> variable;
    for (llvm::StringRef factor : llvm::split(term, '*')) {
      factor = factor.trim();
      std::optional<Operand> named = read_name(factor);
      llvm::GlobalVariable* global = module_.getGlobalVariable(factor, true);
      if (std::uint64_t number = 0; !factor.getAsInteger(0, number)) {
        scale = static_cast<std::int64_t>(scale * number);
      } else if (named && named->kind == Kind::Immediate) {
        scale *= named->number;
      } else if (named && !variable) {
        variable = std::move(named);
      } else if (global != nullptr && !global->isThreadLocal() && !variable) {
        variable = Operand{.kind = Kind::Memory, .pointer = global};
      } else {
        sum.understood = false;
      }
    }
    if (!variable) {
      sum.number += scale;
    } else if (variable->kind == Kind::Register) {
      sum.scaled.emplace_back(variable->in, scale);
    } else if (variable->is_memory() && variable->understood && scale == 1 &&
               sum.pointer == nullptr) {
      sum.pointer = variable->pointer;
      sum.number += variable->number;
      sum.scaled.append(variable->scaled);
    } else {
      sum.understood = false;
    }
  }

  void add_terms(Operand& sum, llvm::StringRef text) const {
    for (std::int64_t sign = 1; !(text = text.trim()).empty();) {
      if (text.consume_front("-")) {
        sign = -sign;
      } else if (!text.consume_front("+")) {
        const llvm::StringRef term = text.take_front(text.find_first_of("+-"));
        add_term(sum, term, std::exchange(sign, 1));
        text = text.drop_front(term.size());
      }
    }
  }

  static bool consume_segment(llvm::StringRef& text) {
    return text.consume_front_insensitive("fs:") || text.consume_front_insensitive("gs:");
  }

  // `symbol(%rip)` is the symbol's address. Any other use of rip depends on where the code is.
  static Operand without_rip(Operand address) {
    const auto is_rip = [](const auto& term) { return term.first.number == kRip; };
    if (address.pointer != nullptr) llvm::erase_if(address.scaled, is_rip);
    return address;
  }

  Operand read_att(llvm::StringRef text) const {
    if (text.consume_front("$")) {
      Operand immediate{.kind = Kind::Immediate};
      add_terms(immediate, text);
      immediate.understood &= immediate.pointer == nullptr && immediate.scaled.empty();
      return immediate;
    }
    if (text.starts_with("%") || text.starts_with(llvm::StringRef(&kMention, 1))) {
      if (std::optional<Operand> named = read_name(text)) return *named;
    }
    Operand address{.kind = Kind::Memory};
    if (text.consume_front("%")) {
      address.in_segment = consume_segment(text);
      if (!address.in_segment) return unknown(text.contains(':') ? Kind::Memory : Kind::Other);
    }
    if (text.consume_back(")")) {
      const auto [displacement, registers] = text.rsplit('(');
      const auto [base, index_and_scale] = registers.split(',');
      const auto [index, scale] = index_and_scale.split(',');
      add_terms(address, base);
      if (!index.empty()) add_term(address, (index + "*" + (scale.empty() ? "1" : scale)).str(), 1);
      text = displacement;
    }
    add_terms(address, text);
    return without_rip(address);
  }

  Operand read_intel(llvm::StringRef text) const {
    if (std::optional<Operand> named = read_name(text)) return *named;
    Operand sum;
    for (const auto& [word, size] : {std::pair{"byte", 1U},
                                     {"word", 2},
                                     {"dword", 4},
                                     {"qword", 8},
                                     {"xmmword", 16},
                                     {"oword", 16}}) {
      llvm::StringRef rest = text;
      if (!rest.consume_front_insensitive(word)) continue;
      rest = rest.ltrim();
      if (!rest.consume_front_insensitive("ptr")) continue;
      sum.size = size;
      text = rest.ltrim();
    }
    sum.in_segment = consume_segment(text);
    const bool in_brackets = text.contains('[');
    std::string terms = text.str();
    std::ranges::replace(terms, '[', '+');
    std::ranges::replace(terms, ']', ' ');
    add_terms(sum, terms);
    if (in_brackets || sum.size != 0 || sum.in_segment || sum.pointer != nullptr ||
        text.contains_insensitive("ptr ")) {
      sum.kind = Kind::Memory;
    } else if (sum.understood && sum.scaled.empty()) {
      sum.kind = Kind::Immediate;
    }
    return without_rip(sum);
  }

  const Constraints& constraints_;
  const llvm::Module& module_;
};

}  // namespace refrace::pass::assembly
