#include "declared/results.hpp"

#include "program/result_value.hpp"

namespace refrace {
namespace {

using enum detail::Shape;

const char* past_shape(const char* shape) {
  if (*shape == kPairShape) return past_shape(past_shape(shape + 1));
  return *shape == kOptionalShape || *shape == kVectorShape ? past_shape(shape + 1) : shape + 1;
}

// Calls visit(letter, word) for each part that has no parts, and moves `words` past them all.
template <class Visit>
void for_each_leaf(const char* shape, const std::int64_t*& words, const Visit& visit) {
  if (*shape == kPairShape) {
    for_each_leaf(shape + 1, words, visit);
    for_each_leaf(past_shape(shape + 1), words, visit);
  } else if (*shape == kOptionalShape || *shape == kVectorShape) {
    for (std::int64_t left = *words++; left > 0; --left) for_each_leaf(shape + 1, words, visit);
  } else if (*shape != kVoidShape) {
    visit(*shape, *words++);
  }
}

std::int64_t value_of_leaf(char letter, std::int64_t word) {
  if (letter == kBoolShape) return make_value(ResultKind::Boolean, word);
  if (letter == kIntegerShape) return make_value(ResultKind::Integer, word);
  if (word == 0) return make_value(ResultKind::Empty);
  return make_value(letter == kStrongShape ? ResultKind::Object : ResultKind::Integer, word);
}

std::string text_of_words(const char* shape, const std::int64_t*& words) {
  if (*shape == kPairShape) {
    const std::string first = text_of_words(shape + 1, words);
    return "(" + first + ", " + text_of_words(past_shape(shape + 1), words) + ")";
  }
  const std::int64_t word = *words++;
  if (*shape == kVectorShape) {
    std::string text = "[";
    for (std::int64_t i = 0; i < word; ++i) {
      text.append(i == 0 ? "" : ", ").append(text_of_words(shape + 1, words));
    }
    return text + "]";
  }
  if (*shape != kOptionalShape) return print_value(value_of_leaf(*shape, word));
  if (word == 0) return "empty";
  std::string inner = text_of_words(shape + 1, words);
  if (inner != "empty") return inner;
  return shape[1] == kItemShape ? "an empty item" : "an empty value";
}

bool is_leaf(char letter) {
  return letter != kOptionalShape && letter != kPairShape && letter != kVectorShape;
}

}  // namespace

bool is_failure(const Operation& operation, const Words& result) {
  const char* shape = operation.result_shape;
  if (*shape != kPairShape) return !result.empty() && result[0] == 0;
  const char* second = past_shape(shape + 1);
  return *second == kBoolShape && shape[1] != kBoolShape ? result.back() == 0 : result[0] == 0;
}

std::int64_t value_of_result(const Operation& operation, const Words& result) {
  const char* shape = operation.result_shape;
  if (*shape == kVoidShape) return make_value(ResultKind::Nothing);
  if (is_leaf(*shape)) return value_of_leaf(*shape, result[0]);
  if (*shape == kOptionalShape) {
    if (result[0] == 0) return make_value(ResultKind::Empty);
    if (is_leaf(shape[1]) && result[1] != 0) return value_of_leaf(shape[1], result[1]);
  }
  const std::int64_t* words = result.data();
  return value_of_text(text_of_words(shape, words));
}

Words parts_of_result(const Operation& operation, const Words& result, detail::Shape kind) {
  Words parts;
  const std::int64_t* words = result.data();
  for_each_leaf(operation.result_shape, words, [&](char letter, std::int64_t word) {
    if (letter == kind && word != 0) parts.push_back(word);
  });
  return parts;
}

extern "C" {
void refrace_result_word(detail::Invocation* invocation, std::int64_t word) {
  static_cast<Invoking*>(invocation)->result.push_back(word);
}

void refrace_result_strong(detail::Invocation* invocation, void* strong) {
  auto& invoking = *static_cast<Invoking*>(invocation);
  invoking.result.push_back(invoking.on_strong(strong));
}

const void* refrace_oracle_strong(detail::Invocation* invocation, std::int64_t word) {
  return static_cast<Invoking*>(invocation)->strong_for(static_cast<ObjectId>(word));
}
}

}  // namespace refrace
