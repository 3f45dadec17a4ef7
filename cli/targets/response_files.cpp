#include "cli/targets/response_files.hpp"

#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include "cli/base/errors.hpp"

namespace refrace {

Arguments with_response_files_read(const Arguments& arguments, const fs::path& base) {
  llvm::SmallVector<const char*> words;
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  const std::string folder = fs::absolute(base);
  llvm::BumpPtrAllocator allocator;
  llvm::cl::ExpansionContext reader(allocator, llvm::cl::TokenizeGNUCommandLine);
  reader.setCurrentDir(folder);
  if (llvm::Error error = reader.expandResponseFiles(words)) {
    throw UsageError("in a response file: " + llvm::toString(std::move(error)));
  }
  return {words.begin(), words.end()};
}

}  // namespace refrace
