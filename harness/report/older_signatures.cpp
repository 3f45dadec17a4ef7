#include "report/older_signatures.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <sstream>

namespace refrace {
namespace {

struct Wording {
  std::string_view older;
  std::string_view present;
};

// The first that fits is taken, in either direction.
constexpr Wording kWordings[] = {{"stored an object", "stored an object"},
                                 {"run CALL", "run a method"},
                                 {"CALL", "an operation"},
                                 {"objN", "an object"},
                                 {"gave N", "gave a number"},
                                 {"gave -N", "gave a negative number"},
                                 {"gave ,", "gave nothing,"},
                                 {"found N", "found a number"}};

bool starts_with_words(std::string_view text, std::string_view words) {
  return text.starts_with(words) &&
         (text.size() == words.size() || text[words.size()] == ' ' || text[words.size()] == ',');
}

std::string reworded(std::string_view text, std::string_view Wording::* from,
                     std::string_view Wording::* to) {
  std::string result;
  while (!text.empty()) {
    const auto* wording = std::ranges::find_if(
        kWordings, [&](const Wording& each) { return starts_with_words(text, each.*from); });
    const bool fits = wording != std::end(kWordings);
    const std::size_t size =
        fits ? (wording->*from).size() : std::min(text.size() - 1, text.find(' ')) + 1;
    result += fits ? wording->*to : text.substr(0, size);
    text.remove_prefix(size);
  }
  return result;
}

std::string in_older_words(std::string_view signature) {
  std::string older = reworded(signature, &Wording::present, &Wording::older);
  if (const auto kind = name_of(FindingKind::UndefinedBehaviour); older.starts_with(kind)) {
    older.replace(0, kind.size(), name_of(FindingKind::Crash));
  }
  return older;
}

std::string singly_spaced(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::string spaced;
  for (std::string word; words >> word;) spaced.append(spaced.empty() ? "" : " ").append(word);
  return spaced;
}

bool fits_pattern(std::string_view pattern, std::string_view text) {
  std::string glob;
  for (const char c : singly_spaced(pattern)) {
    if (c == '[' || c == '?' || c == '\\') glob += '\\';
    glob += c;
  }
  return fnmatch(glob.c_str(), singly_spaced(text).c_str(), 0) == 0;
}

}  // namespace

std::string in_present_words(std::string_view signature) {
  return reworded(signature, &Wording::older, &Wording::present);
}

// A pattern such as `leak obj*` cannot be reworded, so the signature is tried both ways.
bool signature_means(std::string_view written, std::string_view signature) {
  const std::string present = in_present_words(signature);
  return fits_pattern(in_present_words(written), present) ||
         fits_pattern(written, in_older_words(present));
}

bool kind_means(std::string_view written, FindingKind kind) {
  return written == name_of(kind) ||
         (kind == FindingKind::UndefinedBehaviour && written == name_of(FindingKind::Crash));
}

}  // namespace refrace
