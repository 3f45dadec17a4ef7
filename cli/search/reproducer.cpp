#include "cli/search/reproducer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "program/lines.hpp"
#include "report/older_signatures.hpp"

namespace refrace {
namespace {

// A target's name is the adapter's text, and must not lead out of the folder.
std::string folder_name(std::string name) {
  constexpr std::size_t kLongest = 100;
  name.resize(std::min(name.size(), kLongest));
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == '/'; }, '_');
  return name.find_first_not_of('.') == std::string::npos ? "target" : name;
}

void warn_of_unfilled_handles(const OpsFile& file, const fs::path& path) {
  std::vector<bool> usable(file.program.variables.size());
  for (const Block& block : file.program.blocks) {
    for (const Op& op : block) {
      for_each_variable(op, [&](const Operand& operand, std::uint32_t variable) {
        if (operand.role == Role::Result || operand.may_be_empty) usable[variable] = true;
      });
    }
  }
  for (std::size_t i = 0; i < usable.size(); ++i) {
    const Variable& variable = file.program.variables[i];
    if (usable[i] || kind_info(variable.kind).shared) continue;
    remark(fmt::format("{}: `{}` is never given a value, so operations on it do nothing",
                       path.string(), variable.name));
  }
}

}  // namespace

OpsFile load_ops(const fs::path& path) {
  try {
    return parse_ops(read_file(path, kMaxFileBytes + 1));
  } catch (const ParseError& error) {
    throw UsageError(fmt::format("{}:{}: {}", path.string(), error.line(), error.what()));
  }
}

void require_support(const BuiltTarget& built, const OpsFile& file, const fs::path& path) {
  for (const Block& block : file.program.blocks) {
    for (const Op& op : block) {
      if (built.supported()[op.code]) continue;
      throw UsageError(fmt::format("{}: {} lacks what `{}` needs", path.string(), built.name(),
                                   print_op(file.program, op)));
    }
  }
}

GivenFile with_target(const fs::path& path, OpsFile file, const std::string& target,
                      const Arguments& flags) {
  GivenFile given{path, std::move(file), {}};
  if (target.empty() && given.file.target.empty()) {
    throw UsageError(path.string() + " has no `target` line; name one with --target");
  }
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (given.file.test.empty()) {
    given.target =
        target.empty() ? find_target(given.file.target, {}, folder) : find_target(target, {}, ".");
  } else {
    std::vector<std::string> files = given.file.sources;
    files.insert(files.begin(),
                 target.empty() ? given.file.target : portable_path(fs::absolute(target), folder));
    given.target = target.empty() || is_source(target) ? find_test(files, {}, folder)
                                                       : find_test({target}, {}, ".");
  }
  given.target.user_flags = flags.empty() ? with_absolute_paths(given.file.flags, folder)
                                          : with_absolute_paths(flags, ".");
  given.target.weakening = given.file.weakening;
  warn_of_unfilled_handles(given.file, path);
  return given;
}

void require_weakened_site(const BuiltTarget& built, const fs::path& path) {
  const auto& weakening = built.target().weakening;
  if (!weakening || built.sites().reached()) return;
  throw NoVerdict(fmt::format("{}: the program never met {}, which the file weakens. Has it moved?",
                              path.string(), print_site(weakening->site)));
}

std::vector<NamedProgram> load_programs(const std::vector<fs::path>& paths) {
  std::vector<NamedProgram> programs;
  for (const fs::path& path : paths) {
    if (!fs::is_directory(path)) {
      programs.push_back({path, load_ops(path), false});
      continue;
    }
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (lower_case(entry.path().extension().string()) == ".ops") files.push_back(entry);
    }
    std::ranges::sort(files);
    for (const fs::path& file : files) programs.push_back({file, load_ops(file), true});
  }
  return programs;
}

std::vector<std::string> runnable_texts(const std::vector<NamedProgram>& programs,
                                        const BuiltTarget& built, const OpSet& excluded) {
  std::vector<std::string> texts;
  for (const NamedProgram& program : programs) {
    if (!program.file.test.empty()) {
      if (program.from_folder) continue;
      throw UsageError(program.path.string() + kIsOfTest);
    }
    if (!program.from_folder) require_support(built, program.file, program.path);
    if ((program.file.program.ops_used() & (~built.supported() | excluded)).none()) {
      texts.push_back(print_ops(program.file));
    }
  }
  return texts;
}

void attribute(Finding& finding, const BuiltTarget& built) {
  finding.target = built.name();
  const auto reads = [](const Stack& stack) {
    return stack.what.find("read of") != std::string::npos;
  };
  if (finding.kind == FindingKind::DataRace && finding.note.empty() && built.has("new_shared") &&
      !built.has("speculative_reads") && std::ranges::any_of(finding.stacks, reads) &&
      std::ranges::none_of(finding.stacks, touches_payload)) {
    finding.note =
        "if the type means to read memory that may be in reuse, and validates it afterwards, add "
        "`static constexpr bool speculative_reads = true;` to the adapter.";
  }
  for (const auto& [kind, note] : built.target().notes) {
    if (kind_means(kind, finding.kind)) finding.note = note;
  }
  if (const auto& weakening = built.target().weakening) {
    finding.note = fmt::format("This is not the target as written: {} was weakened to {}.",
                               print_site(weakening->site), name_of(weakening->to));
  }
}

void save_reproducer(Finding& finding, const BuiltTarget& built, const fs::path& out) {
  const fs::path folder = out / folder_name(built.name());
  const Target& target = built.target();
  OpsFile& file = finding.observed.file;
  file.target = reference_to(target, folder);
  file.flags = with_relative_paths(target.user_flags, folder);
  file.sources.clear();
  for (const fs::path& source : target.more_sources) {
    if (target.name.empty()) file.sources.push_back(portable_path(source, folder));
  }
  file.weakening = target.weakening;
  file.finding = name_of(finding.kind);
  const std::string text = print_ops(file);
  try {
    const std::string hash = fmt::format("{:016x}", fingerprint(text));
    fs::path path = folder / fmt::format("{}-{}.ops", file.finding, hash.substr(0, 4));
    if (fs::exists(path) && read_file(path) != text)
      path = folder / fmt::format("{}-{}.ops", file.finding, hash);
    write_file(path, text);
    finding.reproducer = path;
  } catch (const std::runtime_error& error) {
    remark(fmt::format("the reproducer could not be saved ({}). It is:\n{}", error.what(), text));
  }
}

}  // namespace refrace
