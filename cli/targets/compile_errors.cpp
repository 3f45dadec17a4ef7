#include "cli/targets/compile_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <sstream>
#include <vector>

#include "cli/targets/operation_names.hpp"

namespace refrace {
namespace {

// A line `FILE:LINE:COLUMN: error: TEXT`, or the same with `note`.
struct Diagnostic {
  SourcePlace place;
  bool is_error;
  std::string text;
};

// Takes `:NUMBER` off the end.
bool take_number(std::string_view& text, std::size_t& number) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return false;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + colon + 1, end, number).ec != std::errc()) return false;
  text = text.substr(0, colon);
  return true;
}

std::optional<Diagnostic> parse_diagnostic(std::string_view line) {
  for (const std::string_view level : {": error: ", ": fatal error: ", ": note: "}) {
    const std::size_t at = line.find(level);
    if (at == std::string_view::npos) continue;
    Diagnostic found{.is_error = level != ": note: ",
                     .text = std::string(line.substr(at + level.size()))};
    std::string_view place = line.substr(0, at);
    if (take_number(place, found.place.column) && take_number(place, found.place.line)) {
      found.place.file = place;
    }
    return found;
  }
  return std::nullopt;
}

// The assertion's condition is kWrongType<T>, as in refrace/detail/declared/calls.hpp.
std::string with_type_named(std::string words, std::string_view condition) {
  constexpr std::string_view kStandIn = "this type";
  constexpr std::string_view kBefore = "kWrongType<";
  const std::size_t at = condition.find(kBefore);
  if (at == std::string_view::npos || !words.starts_with(kStandIn)) return words;
  const std::string_view type = condition.substr(at + kBefore.size());
  return words.replace(0, kStandIn.size(), fmt::format("`{}`", type.substr(0, type.rfind('>'))));
}

// What follows our mark, in a static assertion or an error of harness/spelling.
std::optional<std::string> our_words(const Diagnostic& error) {
  constexpr std::string_view kMark = "refrace: ";
  if (error.text.starts_with(kMark)) return error.text.substr(kMark.size());
  const std::size_t at = error.text.find(fmt::format(": {}", kMark));
  if (at == std::string::npos || !error.text.starts_with("static assertion failed")) {
    return std::nullopt;
  }
  return with_type_named(error.text.substr(at + 2 + kMark.size()), error.text.substr(0, at));
}

// The adapter's call of `op` or of a modifier. Notes go outwards, so it is the last of their kind.
const SourcePlace* declaring_call(std::span<const Diagnostic> after_error) {
  const SourcePlace* call = nullptr;
  for (const Diagnostic& note : after_error) {
    if (note.is_error) break;
    if (note.text.starts_with("in instantiation of") &&
        note.text.find(" 'refrace::Operation") != std::string::npos) {
      call = &note.place;
    }
  }
  return call;
}

std::string with_operation(const std::string& words, const SourcePlace& call) {
  const std::string place = fmt::format("{}:{}", call.file.filename().string(), call.line);
  const std::optional<std::string> name = operation_declared_at(call);
  return name ? fmt::format("operation `{}` ({}): {}", *name, place, words)
              : fmt::format("the operation at {}: {}", place, words);
}

// None if another error comes first, since that is likely to be their cause.
std::vector<std::string> our_mistakes(std::span<const Diagnostic> diagnostics) {
  std::vector<std::string> misspellings;
  std::vector<std::string> others;
  for (std::size_t i = 0; i < diagnostics.size(); ++i) {
    if (!diagnostics[i].is_error) continue;
    const std::optional<std::string> words = our_words(diagnostics[i]);
    if (!words) {
      if (misspellings.empty() && others.empty()) return {};
    } else if (const SourcePlace* call = declaring_call(diagnostics.subspan(i + 1))) {
      others.push_back(with_operation(*words, *call));
    } else {
      (words->starts_with("unknown member") ? misspellings : others).push_back(*words);
    }
  }
  // They are found last, but are often why half of a capability is missing.
  others.insert(others.begin(), misspellings.begin(), misspellings.end());
  return others;
}

}  // namespace

std::string explain_failure(const std::string& output) {
  constexpr std::size_t kMostLines = 40;
  if (output.find("undefined symbol: refrace_bind_target") != std::string::npos) {
    return "  it has no line REFRACE_TARGET(Adapter, \"name\");";
  }
  for (const char* hook : {"__tsan_read", "__tsan_write", "__tsan_func_entry", "__asan_"}) {
    if (output.find(std::string("undefined symbol: ") + hook) != std::string::npos ||
        output.find(std::string("undefined reference: ") + hook) != std::string::npos) {
      return "  a library was built for the other profile. Build it once for each, and write "
             "{profile} in its path;\n  or choose its profile with --profile";
    }
  }
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) {
    if (auto diagnostic = parse_diagnostic(line)) diagnostics.push_back(std::move(*diagnostic));
    if (lines.size() < kMostLines) lines.push_back(line);
  }
  const std::vector<std::string> mistakes = our_mistakes(diagnostics);
  return mistakes.empty() ? fmt::format("{}", fmt::join(lines, "\n"))
                          : fmt::format("  {}", fmt::join(mistakes, "\n  "));
}

}  // namespace refrace
