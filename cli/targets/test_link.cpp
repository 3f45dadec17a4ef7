#include "cli/targets/test_link.hpp"

#include "cli/base/process.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

bool has_system_library(const std::string& name) {
  for (const char* extension : {".a", ".so"}) {
    const std::string file = "lib" + name + extension;
    // It prints the bare name of one that it does not find.
    if (run_process({{toolchain::kCompiler, "-print-file-name=" + file}}).out.starts_with('/')) {
      return true;
    }
  }
  return false;
}

}  // namespace

Arguments link_arguments_of_test(const Arguments& objects) {
  // The script takes the initialisers out of the stretch that would become read-only.
  Arguments arguments = {"-Wl,-z,norelro", "-T", installation() / "lib/refrace/test.ld"};
  // For harness/testing/exits.cpp.
  for (const std::string function : {"exit", "quick_exit", "_exit", "_Exit", "__cxa_atexit",
                                     "atexit", "at_quick_exit", "on_exit"}) {
    arguments.push_back("-Wl,--wrap=" + function);
  }
  Launch listing{{toolchain::kNm, "--undefined-only"}};
  listing.arguments.insert(listing.arguments.end(), objects.begin(), objects.end());
  const std::string needed = run_process(listing).out;
  if (needed.find("ScopedFakeTestPartResultReporter") != std::string::npos) {
    arguments.emplace_back("-Wl,--defsym=refrace_expects_failures=refrace_bind_test");
  }
  if (needed.find(" _ZN7testing") == std::string::npos) return arguments;
  arguments.emplace_back("-Wl,--as-needed");
  for (const std::string library : {"gtest_main", "gmock", "gtest"}) {
    if (has_system_library(library)) arguments.push_back("-l" + library);
  }
  return arguments;
}

bool is_google_test_library(const fs::path& file) {
  const std::string name = file.filename();
  return name.starts_with("libgtest") || name.starts_with("libgmock");
}

}  // namespace refrace
