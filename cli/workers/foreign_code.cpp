#include "cli/workers/foreign_code.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>
#include <sstream>

#include "cli/base/process.hpp"
#include "cli/targets/build_cache.hpp"
#include "cli/targets/kept_libraries.hpp"
#include "cli/targets/test_link.hpp"
#include "cli/workers/elf_file.hpp"
#include "program/runtime_libraries.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

// A file may be built anew while we run.
template <class Value>
class ByFile {
 public:
  template <class Compute>
  const Value& of(const fs::path& file, Compute compute) {
    const std::pair key(file, state_of(file));
    const auto known = values_.find(key);
    return (known != values_.end() ? known : values_.emplace(key, compute()).first)->second;
  }

 private:
  std::map<std::pair<fs::path, std::string>, Value> values_;
};

bool is_static(const fs::path& file) {
  return file.extension() == ".a" || file.extension() == ".o";
}

struct Symbols {
  std::set<std::string> defined;
  std::set<std::string> needed;

  bool needs_any(std::string_view prefix) const {
    const auto first = needed.lower_bound(std::string(prefix));
    return first != needed.end() && first->starts_with(prefix);
  }
};

const Symbols& symbols_of(const fs::path& file) {
  static ByFile<Symbols> known;
  return known.of(file, [&] {
    Launch launch{{toolchain::kNm, "--portability", file}};
    if (!is_static(file)) launch.arguments.emplace_back("--dynamic");
    Symbols symbols;
    std::istringstream lines(run_process(launch).out);
    for (std::string line, name, type; std::getline(lines, line);) {
      if (!(std::istringstream(line) >> name >> type)) continue;
      const bool needed = type == "U" || type == "w";
      (needed ? symbols.needed : symbols.defined).insert(name.substr(0, name.find('@')));
    }
    return symbols;
  });
}

bool is_atomic_instruction(std::string_view line) {
  const auto has = [&](const char* text) { return line.find(text) != std::string_view::npos; };
  return has("\tlock") || has("\tmfence") || (has("\txchg") && has("("));
}

// Stops at the first, since a large library takes many seconds to list.
bool lists_an_atomic_instruction(const fs::path& file) {
  int ends[2] = {-1, -1};
  const bool piped = pipe2(ends, O_CLOEXEC) == 0;
  const std::unique_ptr<FILE, int (*)(FILE*)> listing(piped ? fdopen(ends[0], "r") : nullptr,
                                                      fclose);
  std::optional<Descriptor> theirs(std::in_place, ends[1], "pipe");
  const MemoryFile errors;
  Process objdump(
      {.arguments = {toolchain::kObjdump, "--disassemble", "--no-show-raw-insn", "--no-debuginfod",
                     file},
       .descriptors = {{STDOUT_FILENO, ends[1]}, {STDERR_FILENO, errors.descriptor()}}});
  theirs.reset();
  // The pass leaves these, for a program that has no engine.
  bool in_fallback = false;
  for (std::array<char, 4096> text{}; fgets(text.data(), text.size(), listing.get()) != nullptr;) {
    const std::string_view line = text.data();
    if (line.ends_with(">:\n")) in_fallback = line.find("<refrace.") != std::string_view::npos;
    if (!in_fallback && is_atomic_instruction(line)) return true;
  }
  // What cannot be read may have any.
  return objdump.wait() != 0;
}

bool has_atomic_instructions(const fs::path& file) {
#ifdef __x86_64__
  static ByFile<bool> known;
  return known.of(file, [&] { return lists_an_atomic_instruction(file); });
#else
  return true;
#endif
}

bool is_stock(const fs::path& file) {
  return symbols_of(file).needs_any("__tsan_atomic") || symbols_of(file).needs_any("__tsan_init");
}

// By itself, or through one of the `others` that it calls.
bool may_synchronise(const fs::path& file, std::set<fs::path>& others) {
  others.erase(file);
  if (is_stock(file)) return false;
  if (has_atomic_instructions(file)) return true;
  const Symbols& symbols = symbols_of(file);
  if (symbols.needs_any("__atomic_") || symbols.needs_any("__sync_")) return true;
  return std::ranges::any_of(std::set(others), [&](const fs::path& other) {
    const auto provides = [&](const std::string& name) {
      return symbols_of(other).defined.contains(name);
    };
    return others.contains(other) && std::ranges::any_of(symbols.needed, provides) &&
           may_synchronise(other, others);
  });
}

// The archives and objects of the target's that may hold code which the pass has not read.
const std::set<fs::path>& foreign_inputs_of(const fs::path& executable) {
  static ByFile<std::set<fs::path>> known;
  return known.of(executable, [&] {
    std::set<fs::path> inputs = linked_files(executable);
    std::erase_if(inputs, [](const fs::path& input) {
      const std::string name = input.filename();
      const bool starts_a_program = name.ends_with("crt1.o") || name == "crti.o" ||
                                    name == "crtn.o" || name.starts_with("crtbegin") ||
                                    name.starts_with("crtend");
      return !is_static(input) || starts_a_program || is_runtime_library(name) ||
             is_google_test_library(input) ||
             input.parent_path() == installation() / "lib/refrace" ||
             (input.extension() == ".o" && ElfFile(input).section(".refrace_pass").sh_name != 0);
    });
    return inputs;
  });
}

// Empty for a function of the engine, a sanitizer or a runtime.
fs::path input_that_defines(const fs::path& executable, std::uint64_t offset) {
  static ByFile<ElfFile> known;
  const ElfFile& file = known.of(executable, [&] { return ElfFile(executable); });
  bool has_name = false;
  for (const Elf64_Sym& symbol : file.entries<Elf64_Sym>(".symtab")) {
    if (symbol.st_value != offset) continue;
    has_name = true;
    for (const fs::path& input : foreign_inputs_of(executable)) {
      if (symbols_of(input).defined.contains(file.string_at(".strtab", symbol.st_name)))
        return input;
    }
  }
  if (has_name) return {};
  // Only an input that was stripped has a function with no name. The one that matters most stands
  // for it.
  const std::set<fs::path>& inputs = foreign_inputs_of(executable);
  const auto with_atomics = std::ranges::find_if(inputs, has_atomic_instructions);
  return with_atomics != inputs.end() ? *with_atomics : *inputs.begin();
}

// An object that refrace made of an assembly file goes by that file.
std::string name_for_user(const fs::path& file) {
  if (file.filename() != "object.o" || !fs::exists(file.parent_path() / "inputs"))
    return file.filename();
  const std::set<fs::path> inputs = inputs_of(file);
  const auto source = std::ranges::find_if(inputs, is_source);
  return (source != inputs.end() ? *source : file).filename();
}

}  // namespace

ForeignCode foreign_code_at(const Record& record, std::uintptr_t address) {
  const auto modules = std::span(record.modules).first(record.module_count);
  const auto module = std::ranges::find_if(
      modules, [&](const Module& each) { return address >= each.base && address < each.end; });
  if (module == modules.end())
    return {{address, address + 1, Sight::Blind}, "code that was made at run time"};

  const fs::path executable = modules[0].path.view();
  std::set<fs::path> foreign = foreign_inputs_of(executable);
  CodeRange range{module->base, module->end};
  fs::path file = module->path.view();
  if (is_google_test_library(file)) return {range, ""};
  if (module == modules.begin()) {
    if (foreign.empty()) return {range, ""};
    range = {address, address + 1};
    file = input_that_defines(executable, address - module->base);
    if (file.empty()) return {range, ""};
  }
  for (const Module& library : modules.subspan(1)) {
    if (!is_runtime_library(library.path.view())) foreign.emplace(library.path.view());
  }
  range.sight = is_stock(file)                   ? Sight::AtomicsOnly
                : may_synchronise(file, foreign) ? Sight::Blind
                                                 : Sight::Plain;
  return {range, name_for_user(file)};
}

}  // namespace refrace
