#include "cli/search/accept_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "cli/base/errors.hpp"
#include "model/verdict.hpp"
#include "program/lines.hpp"
#include "program/suggest.hpp"
#include "report/older_signatures.hpp"

namespace refrace {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kHeading = "refrace-accept 1";
constexpr std::string_view kReasonToFillIn = "REASON";

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string joined(Words::const_iterator first, Words::const_iterator last) {
  return fmt::format("{}", fmt::join(first, last, " "));
}

KnownFinding read_entry(Words words, const std::string& place) {
  const Words kinds(kFindingKindNames.begin(), kFindingKindNames.end());
  words[0] = lower_case(words[0]);
  if (std::ranges::count(kinds, words[0]) == 0) {
    throw UsageError(fmt::format("{}: {} is not a kind of finding{}", place, shown(words[0]),
                                 suggestion(words[0], kinds)));
  }
  const auto dashes = std::ranges::find(words, "--");
  const std::string reason = dashes == words.end() ? "" : joined(dashes + 1, words.end());
  if (reason.empty() || reason == kReasonToFillIn) {
    throw UsageError(place + ": say why this finding is accepted, after ` -- `");
  }
  return {joined(words.begin(), dashes), reason, place};
}

}  // namespace

bool KnownFinding::matches(const std::string& signature) const {
  return signature_means(pattern, signature);
}

std::vector<KnownFinding> read_accept_list(const fs::path& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const std::string text = read_file(path);
  std::istringstream lines(
      text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  std::vector<KnownFinding> known;
  bool has_heading = false;
  std::string line;
  for (std::size_t number = 1; std::getline(lines, line); ++number) {
    const Words words = words_of(line);
    if (words.empty() || words[0].starts_with('#')) continue;
    const std::string place = fmt::format("{}:{}", path.string(), number);
    if (has_heading) {
      known.push_back(read_entry(words, place));
    } else if (lower_case(joined(words.begin(), words.end())) == kHeading) {
      has_heading = true;
    } else {
      throw UsageError(
          fmt::format("{}: expected `{}`, and found {}", place, kHeading, shown(line)));
    }
  }
  return known;
}

std::string how_to_accept(const std::vector<std::string>& signatures) {
  std::string text = fmt::format(
      "To search past a known finding, give --accept a file with the line `{}`, and then\n",
      kHeading);
  for (const std::string& signature : signatures) {
    text += fmt::format("  {} -- {}\n", signature, kReasonToFillIn);
  }
  return text;
}

}  // namespace refrace
