// Two adapters may give themselves one name.
#pragma once

#include "cli/targets/catalogue.hpp"

namespace refrace {

// "my-ptr (old/adapter.cpp)": the same wherever the target stands on the command line, and however
// it is spelt there.
inline std::string qualified_name(const std::string& name, const Target& target) {
  std::string reference = reference_to(target, ".");
  if (reference.starts_with("./")) reference.erase(0, 2);
  return reference == name ? name : name + " (" + reference + ")";
}

}  // namespace refrace
