// One asm, as labels and instructions. Whatever is written, this reads it as far as it can.
#pragma once

#include "assembly/operands.hpp"

namespace refrace::pass::assembly {

struct Statement {
  std::string label;  // if it has one, it has nothing else
  std::string mnemonic;
  bool locked = false;
  bool repeated = false;
  // It is in a section of its own, so the statement above does not run on into it.
  bool out_of_line = false;
  std::vector<Operand> operands;  // the destination first
  std::string target;             // of a jump, as it is written
};

// Stands for bytes that are none of the instructions that old assemblers needed them for.
inline constexpr llvm::StringLiteral kUnknownBytes = ".byte";

class Block {
 public:
  explicit Block(const llvm::CallBase& call)
      : constraints(call), reader_(constraints, *call.getModule()) {
    const auto* assembly = llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
    is_intel_ = assembly->getDialect() == llvm::InlineAsm::AD_Intel;
    for (const std::string& line :
         split_lines(expand_template(assembly->getAsmString(), is_intel_))) {
      read_line(line);
    }
  }

  bool is_bare_barrier() const {
    return statements.empty() && !has_other_directives && !ends_in_prefix() &&
           constraints.bindings.empty() && constraints.clobbers_memory;
  }

  // Which then belongs to whatever comes next.
  bool ends_in_prefix() const { return next_.locked || next_.repeated; }

  const Constraints constraints;
  std::vector<Statement> statements;
  // It has some that may matter, such as a macro or a table of its addresses.
  bool has_other_directives = false;

 private:
  enum class Section { Own, Other, LockTable };

  void read_line(llvm::StringRef line) {
    while (!(line = line.trim()).empty()) {
      const llvm::StringRef word =
          line.take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
      line = line.drop_front(word.size()).ltrim();
      const std::string name = word.lower();
      if (line.consume_front(":")) {
        statements.push_back({.label = word.str(), .out_of_line = section_ != Section::Own});
      } else if (name == "lock") {
        next_.locked = true;
      } else if (llvm::is_contained({"rep", "repe", "repz", "repne", "repnz"}, name)) {
        next_.repeated = true;
      } else if (word.starts_with(".")) {
        return read_directive(name, line);
      } else if (name != "xacquire" && name != "xrelease") {
        return add(name, line);
      }
    }
  }

  void add(const std::string& mnemonic, llvm::StringRef operands) {
    Statement statement = std::exchange(next_, {});
    statement.mnemonic = mnemonic;
    statement.out_of_line = section_ != Section::Own;
    if (mnemonic == "nop" && std::exchange(statement.repeated, false)) statement.mnemonic = "pause";
    for (const llvm::StringRef text : split_operands(operands)) {
      statement.operands.push_back(reader_.read(text, is_intel_));
    }
    if (!is_intel_) std::ranges::reverse(statement.operands);
    if (mnemonic.starts_with("j") || mnemonic.starts_with("loop")) {
      statement.target = operands;
      std::erase_if(statement.operands,
                    [](const Operand& operand) { return operand.kind != Operand::Kind::Label; });
    }
    statements.push_back(std::move(statement));
  }

  void read_directive(llvm::StringRef name, llvm::StringRef rest) {
    if (name == ".intel_syntax" || name == ".att_syntax") {
      is_intel_ = name == ".intel_syntax";
    } else if (name == ".section" || name == ".pushsection" || name == ".subsection") {
      // Linux lists its lock prefixes there, to remove them on a single processor.
      section_ = rest.starts_with(".smp_locks") ? Section::LockTable : Section::Other;
    } else if (name == ".previous" || name == ".popsection") {
      section_ = Section::Own;
    } else if (name == ".byte" && section_ == Section::Own) {
      read_bytes(rest);
    } else if (!name.ends_with("align") && !name.starts_with(".cfi_") &&
               section_ != Section::LockTable) {
      has_other_directives = true;
    }
  }

  void read_bytes(llvm::StringRef list) {
    static constexpr std::pair<llvm::StringRef, llvm::StringRef> kSpellings[] = {
        {"F0", "lock"},       {"F2", "xacquire"},   {"F3", "rep"},        {"F390", "pause"},
        {"0FAEF0", "mfence"}, {"0FAEF8", "sfence"}, {"0FAEE8", "lfence"}, {"0FA2", "cpuid"},
        {"0F31", "rdtsc"},    {"0F01F9", "rdtscp"}, {"0F01D0", "xgetbv"}, {"90", "nop"}};
    std::string bytes;
    for (const llvm::StringRef text : split_operands(list)) {
      std::uint8_t byte = 0;
      bytes += text.getAsInteger(0, byte) ? "?" : llvm::toHex(byte);
    }
    for (const auto& [spelling, line] : kSpellings) {
      if (bytes == spelling) return read_line(line);
    }
    add(kUnknownBytes.str(), "");
  }

  OperandReader reader_;
  bool is_intel_ = false;
  Section section_ = Section::Own;
  Statement next_;  // its prefixes so far
};

// The statement that has the label to which the one at `from` jumps.
inline std::optional<std::size_t> find_label(const Block& block, std::size_t from) {
  llvm::StringRef name = block.statements[from].target;
  const bool is_numbered = !name.empty() && llvm::isDigit(name[0]);
  const bool backward = is_numbered && name.consume_back("b");
  const bool forward = is_numbered && name.consume_back("f");
  std::optional<std::size_t> found;
  for (std::size_t i = forward ? from : 0; i < (backward ? from : block.statements.size()); ++i) {
    if (name.empty() || block.statements[i].label != name) continue;
    found = i;
    if (forward) break;
  }
  return found;
}

}  // namespace refrace::pass::assembly
