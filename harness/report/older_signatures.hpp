// Accept files and campaigns hold signatures in the words of the release that wrote them.
#pragma once

#include <string>
#include <string_view>

#include "model/verdict.hpp"

namespace refrace {

// Whether `written`, by this release or an earlier one, means the finding that has `signature`. A
// `*` in it stands for any text.
bool signature_means(std::string_view written, std::string_view signature);

// With plain words for `CALL` and `objN`. A `crash` stays one: only a replay can tell otherwise.
std::string in_present_words(std::string_view signature);

// The same for the name of a kind. UBSan's reports used to be a `crash`.
bool kind_means(std::string_view written, FindingKind kind);

}  // namespace refrace
