#include "program/result_value.hpp"

#include <charconv>
#include <unordered_map>

#include "program/lines.hpp"
#include "program/ops_file.hpp"
#include "program/random.hpp"

namespace refrace {
namespace {

// The sign bit stays clear, since negative results are an operation's named ones.
constexpr int kNumberBits = 60;
constexpr std::int64_t kNumberMask = (std::int64_t{1} << kNumberBits) - 1;

std::int64_t number_in(std::int64_t value) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(value) << (64 - kNumberBits)) >>
         (64 - kNumberBits);
}

std::unordered_map<std::int64_t, std::string>& known_texts() {
  static auto* texts = new std::unordered_map<std::int64_t, std::string>;
  return *texts;
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number_in(number) != number) {
    return std::nullopt;
  }
  return number;
}

}  // namespace

std::int64_t make_value(ResultKind kind, std::int64_t number) {
  if (kind == ResultKind::Integer && number_in(number) != number) {
    return value_of_text(std::to_string(number));
  }
  return std::int64_t{static_cast<std::uint8_t>(kind)} << kNumberBits | (number & kNumberMask);
}

ResultKind kind_of_value(std::int64_t value) {
  return static_cast<ResultKind>(value >> kNumberBits);
}

std::int64_t value_of_text(std::string_view text) {
  constexpr std::size_t kMostTexts = 100'000;
  std::string bare = lower_case(text);
  std::erase(bare, ' ');
  if (bare.empty() || bare == "ok") return make_value(ResultKind::Nothing);
  if (bare == "true" || bare == "false") return make_value(ResultKind::Boolean, bare == "true");
  if (bare == "empty") return make_value(ResultKind::Empty);
  const bool is_object = bare.starts_with("obj");
  if (const auto number = whole_number(std::string_view(bare).substr(is_object ? 3 : 0))) {
    return make_value(is_object ? ResultKind::Object : ResultKind::Integer, *number);
  }
  std::uint64_t hash = 0;
  for (const char letter : bare) hash = mix(hash + static_cast<unsigned char>(letter));
  const std::int64_t value = make_value(ResultKind::Text, static_cast<std::int64_t>(hash));
  if (known_texts().size() == kMostTexts) known_texts().clear();
  known_texts().try_emplace(value, text);
  return value;
}

std::string print_value(std::int64_t value) {
  switch (kind_of_value(value)) {
    case ResultKind::Nothing:
      return "";
    case ResultKind::Boolean:
      return number_in(value) != 0 ? "true" : "false";
    case ResultKind::Integer:
      return std::to_string(number_in(value));
    case ResultKind::Empty:
      return "empty";
    case ResultKind::Object:
      return print_object(static_cast<ObjectId>(value));
    case ResultKind::Text:
      break;
  }
  const auto known = known_texts().find(value);
  return known != known_texts().end() ? known->second : "(too long to show)";
}

void ResultTexts::add(std::int64_t value) {
  if (kind_of_value(value) != ResultKind::Text) return;
  const std::string line = print_value(value) + "\n";
  if (size_ + line.size() <= lines_.size()) size_ += line.copy(lines_.data() + size_, line.size());
}

void ResultTexts::learn() const {
  std::string_view rest(lines_.data(), std::min<std::size_t>(size_, lines_.size()));
  for (std::size_t end = 0; (end = rest.find('\n')) != rest.npos; rest.remove_prefix(end + 1)) {
    value_of_text(rest.substr(0, end));
  }
}

std::string print_results_in_turn(const OpInfo& info, std::span<const std::int64_t> results) {
  std::string text;
  for (std::size_t first = 0, end = 0; first < results.size(); first = end) {
    while (end < results.size() && results[end] == results[first]) ++end;
    const std::string one = print_result(info, results[first]);
    if (one.empty() && end - first == results.size()) return "";
    text.append(first == 0 ? "" : ", ").append(one.empty() ? "ok" : one);
    if (end - first > 1) text += " x" + std::to_string(end - first);
  }
  return text;
}

}  // namespace refrace
