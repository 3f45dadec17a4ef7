// Looks into the code of a worker that was built without the compiler pass.
#pragma once

#include "cli/base/files.hpp"
#include "protocol/record.hpp"

namespace refrace {

struct ForeignCode {
  CodeRange range;
  std::string file;  // the library or object, unless its code is known
};

// For the function at `address`. The worker's executable is its first module.
ForeignCode foreign_code_at(const Record& record, std::uintptr_t address);

}  // namespace refrace
