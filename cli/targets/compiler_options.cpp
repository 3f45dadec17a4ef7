#include "cli/targets/compiler_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "cli/base/process.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

// Clang can say how many values an option takes, but not what they mean. A name that ends in `=` or
// `,` takes no next word.
constexpr KnownOption kClangOptions[] = {
    {"-I", ValueKind::Path},
    {"-F", ValueKind::Path},
    {"-isystem", ValueKind::Path},
    {"-isystem-after", ValueKind::Path},
    {"-cxx-isystem", ValueKind::Path},
    {"-stdlib++-isystem", ValueKind::Path},
    {"-iquote", ValueKind::Path},
    {"-idirafter", ValueKind::Path},
    {"-iframework", ValueKind::Path},
    {"-iframeworkwithsysroot", ValueKind::Text},
    {"-isysroot", ValueKind::Path},
    {"-ivfsoverlay", ValueKind::Path},
    {"-include-pch", ValueKind::Path},
    {"-resource-dir", ValueKind::Path},
    {"-resource-dir=", ValueKind::Path},
    {"-serialize-diagnostics", ValueKind::Path},
    {"-MF", ValueKind::Path},
    {"-MJ", ValueKind::Path},
    {"--include-directory", ValueKind::Path},
    {"--include-directory-after", ValueKind::Path},
    {"--serialize-diagnostics", ValueKind::Path},
    {"--sysroot", ValueKind::Path},
    {"--embed-dir=", ValueKind::Path},
    {"--gcc-install-dir=", ValueKind::Path},
    {"--gcc-toolchain=", ValueKind::Path},
    {"-fmodule-map-file=", ValueKind::Path},
    {"-fmodules-cache-path=", ValueKind::Path},
    {"-fprebuilt-module-path=", ValueKind::Path},
    {"-fprofile-instr-use=", ValueKind::Path},
    {"-fprofile-list=", ValueKind::Path},
    {"-fprofile-sample-use=", ValueKind::Path},
    {"-fprofile-use=", ValueKind::Path},
    {"-fsanitize-blacklist=", ValueKind::Path},
    {"-fsanitize-ignorelist=", ValueKind::Path},
    {"-fsanitize-coverage-allowlist=", ValueKind::Path},
    {"-fsanitize-coverage-ignorelist=", ValueKind::Path},
    {"-include", ValueKind::SearchedPath},
    {"-imacros", ValueKind::SearchedPath},
    {"--include", ValueKind::SearchedPath},
    {"--imacros", ValueKind::SearchedPath},
    {"--config", ValueKind::SearchedPath},
    {"--ld-path=", ValueKind::SearchedPath},
    {"-fmodule-file=", ValueKind::SearchedPath},
    {"-fpass-plugin=", ValueKind::SearchedPath},
    {"-fplugin=", ValueKind::SearchedPath},
    {"-B", ValueKind::Prefix},
    {"-iprefix", ValueKind::Prefix},
    {"--include-prefix", ValueKind::Prefix},
    {"-D", ValueKind::Macro},
    {"-U", ValueKind::Macro},
    {"--define-macro", ValueKind::Macro},
    {"-x", ValueKind::Language},
    {"--language", ValueKind::Language},
    {"-Wp,", ValueKind::ForFrontEnd},
    {"-Xpreprocessor", ValueKind::ForFrontEnd},
    {"-Xclang", ValueKind::ForFrontEnd},
    {"-Xclang=", ValueKind::ForFrontEnd},
    {"-std=", ValueKind::Text},
    {"-stdlib=", ValueKind::Text},
    {"--std", ValueKind::Text},
    {"--stdlib", ValueKind::Text},
    {"-l", ValueKind::Text, true},
    {"-L", ValueKind::Path, true},
    {"--library-directory", ValueKind::Path, true},
    {"-rpath", ValueKind::Path, true},
    {"-T", ValueKind::SearchedPath, true},
    {"-Wl,", ValueKind::ForLinker, true},
    {"-Xlinker", ValueKind::ForLinker, true},
    {"--for-linker", ValueKind::ForLinker, true},
};

constexpr KnownOption kLinkerOptions[] = {
    {"-L", ValueKind::Path},
    {"--library-path", ValueKind::Path},
    {"-rpath", ValueKind::Path},
    {"-rpath=", ValueKind::Path},
    {"--rpath", ValueKind::Path},
    {"-rpath-link", ValueKind::Path},
    {"-rpath-link=", ValueKind::Path},
    {"-T", ValueKind::SearchedPath},
    {"--script", ValueKind::SearchedPath},
    {"--version-script", ValueKind::SearchedPath},
    {"--dynamic-list", ValueKind::SearchedPath},
    {"@", ValueKind::SearchedPath},
    {"-l", ValueKind::Text},
    {"-soname", ValueKind::Text},
    {"-z", ValueKind::Text},
};

// The one with the longest name. Only `=` may come between a name with two dashes and its value.
const KnownOption* known_option(std::string_view word, std::span<const KnownOption> table) {
  const KnownOption* best = nullptr;
  for (const KnownOption& option : table) {
    if (!word.starts_with(option.name)) continue;
    const std::string_view rest = word.substr(option.name.size());
    const bool needs_sign = option.name.starts_with("--") && !option.name.ends_with('=');
    if (needs_sign && !rest.empty() && rest[0] != '=') continue;
    if (best == nullptr || option.name.size() > best->name.size()) best = &option;
  }
  return best;
}

bool surely_takes_no_value(std::string_view word) {
  return word.starts_with("-W") || word.starts_with("-O") || word == "-pthread";
}

// Each option is followed by words that are none. Clang complains of those that it leaves over.
void ask_clang(const Arguments& options, std::map<std::string, std::size_t>& values_taken) {
  constexpr std::size_t kMostValues = 3;
  const auto marker = [](std::size_t option, std::size_t value) {
    return fmt::format("-%{}.{}", option, value);
  };
  Arguments command = {toolchain::kCompiler, "-###"};
  for (std::size_t i = 0; i < options.size(); ++i) {
    command.push_back(options[i]);
    for (std::size_t value = 0; value < kMostValues; ++value) command.push_back(marker(i, value));
  }
  const std::string complaints = run_process({command}).err;
  for (std::size_t i = 0; i < options.size(); ++i) {
    std::size_t& taken = values_taken[options[i]] = 0;
    const auto is_left_over = [&] {
      return complaints.find("unknown argument: '" + marker(i, taken) + "'") != std::string::npos;
    };
    while (taken < kMostValues && !is_left_over()) ++taken;
  }
}

std::vector<CompilerOption> split(
    const Arguments& arguments, std::span<const KnownOption> table,
    const std::function<std::size_t(Arguments::const_iterator)>& values_of_unknown) {
  std::vector<CompilerOption> options;
  bool only_files = false;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (*word == "--" && !std::exchange(only_files, true)) continue;
    CompilerOption& option = options.emplace_back(Arguments{*word});
    option.known = only_files ? nullptr : known_option(*word, table);
    option.is_file = option.known == nullptr && (only_files || !word->starts_with('-'));
    std::size_t values = 0;
    if (option.known == nullptr) {
      values = option.is_file ? 0 : values_of_unknown(word);
    } else if (const auto name = option.known->name;
               *word == name && !name.ends_with('=') && !name.ends_with(',')) {
      values = 1;
    } else {
      option.value_starts = name.size() + (name.starts_with("--") && !name.ends_with('=') ? 1 : 0);
    }
    for (; values > 0 && word + 1 != arguments.end(); --values) option.words.push_back(*++word);
    option.lacks_value = values > 0;
  }
  return options;
}

}  // namespace

std::vector<CompilerOption> split_options(const Arguments& arguments) {
  static std::map<std::string, std::size_t> values_taken;
  const auto is_new = [](const std::string& word) {
    return word.starts_with('-') && word != "--" && !surely_takes_no_value(word) &&
           known_option(word, kClangOptions) == nullptr && !values_taken.contains(word);
  };
  return split(arguments, kClangOptions, [&](Arguments::const_iterator word) -> std::size_t {
    if (surely_takes_no_value(*word)) return 0;
    if (is_new(*word)) {
      // All at once, since clang is slow to start.
      Arguments unknown;
      std::copy_if(word, arguments.end(), std::back_inserter(unknown), is_new);
      ask_clang(unknown, values_taken);
    }
    return values_taken.at(*word);
  });
}

std::vector<CompilerOption> split_passed_options(const Arguments& arguments, ValueKind tool) {
  return split(arguments,
               tool == ValueKind::ForLinker ? std::span<const KnownOption>(kLinkerOptions)
                                            : std::span<const KnownOption>(kClangOptions),
               [](Arguments::const_iterator) -> std::size_t { return 0; });
}

}  // namespace refrace
