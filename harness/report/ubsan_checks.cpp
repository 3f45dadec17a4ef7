#include "report/ubsan_checks.hpp"

#include <map>
#include <regex>

namespace refrace {

std::string ubsan_check_of(std::string_view error_type, std::string_view message) {
  // The types are those of compiler-rt's ubsan_checks.inc. Any other is named as its check is.
  static const std::map<std::string_view, std::string_view> kChecks = {
      {"alignment-assumption", "alignment"},
      {"dynamic-type-mismatch", "vptr"},
      {"function-type-mismatch", "function"},
      {"implicit-signed-integer-truncation-or-sign-change", "implicit-integer-conversion"},
      {"insufficient-object-size", "object-size"},
      {"invalid-bool-load", "bool"},
      {"invalid-builtin-use", "builtin"},
      {"invalid-enum-load", "enum"},
      {"invalid-null-argument", "nonnull-attribute"},
      {"invalid-null-return", "returns-nonnull-attribute"},
      {"invalid-objc-cast", "objc-cast"},
      {"invalid-shift-base", "shift-base"},
      {"invalid-shift-exponent", "shift-exponent"},
      {"local-out-of-bounds", "local-bounds"},
      {"misaligned-pointer-use", "alignment"},
      {"missing-return", "return"},
      {"non-positive-vla-index", "vla-bound"},
      {"null-pointer-use", "null"},
      {"nullptr-after-nonzero-offset", "pointer-overflow"},
      {"nullptr-with-nonzero-offset", "pointer-overflow"},
      {"nullptr-with-offset", "pointer-overflow"},
      {"out-of-bounds-index", "array-bounds"},
      {"undefined-behavior", "undefined"},
      {"unreachable-call", "unreachable"}};
  // UBSan knows a bool by the name of its type, and takes a const one or an alias for an enum.
  static const std::regex kBool("[' ](bool|_Bool)'");
  if (error_type == "invalid-enum-load" &&
      std::regex_search(message.begin(), message.end(), kBool)) {
    return "bool";
  }
  const auto check = kChecks.find(error_type);
  return std::string(check != kChecks.end() ? check->second : error_type);
}

}  // namespace refrace
