#include "cli/targets/source_kind.hpp"

#include <algorithm>

#include "cli/base/process.hpp"
#include "cli/targets/build.hpp"
#include "toolchain.hpp"

namespace refrace {

bool is_adapter(const Target& target, Profile profile) {
  const CompiledProgram program = compile_worker(target, profile);
  for (const std::string& object : program.objects) {
    if (std::ranges::any_of(inputs_of(object), [](const fs::path& input) {
          return input.filename() == "target.hpp" && input.parent_path().filename() == "refrace";
        })) {
      return true;
    }
  }
  // REFRACE_TARGET may have been compiled elsewhere, or come from a preprocessed file.
  Launch listing{{toolchain::kNm, "--defined-only", "--extern-only"}};
  listing.arguments.insert(listing.arguments.end(), program.objects.begin(), program.objects.end());
  for (const fs::path& file : program.given.linked_files) listing.arguments.push_back(file);
  return run_process(listing).out.find(" refrace_bind_target\n") != std::string::npos;
}

}  // namespace refrace
