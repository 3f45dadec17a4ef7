#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/options.hpp"
#include "cli/targets/build.hpp"
#include "cli/targets/build_cache.hpp"
#include "program/lines.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

// No quoting means the same to a shell's $(...), to make and to CMake, so there must be no need.
bool needs_no_quotes(const fs::path& path) {
  return std::ranges::all_of(path.native(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 || c == '/' || c == '.' || c == '_' || c == '-';
  });
}

fs::path private_temporary_folder() {
  const fs::path folder = fmt::format("/tmp/refrace-{}", geteuid());
  mkdir(folder.c_str(), 0700);
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & 0022) != 0) {
    throw UsageError(folder.string() +
                     " is not yours alone; set REFRACE_CACHE to a path with no space in it");
  }
  return folder;
}

fs::path plain_path_to(const fs::path& file) {
  if (needs_no_quotes(file)) return file;
  const fs::path home = needs_no_quotes(cache_root()) ? cache_root() : private_temporary_folder();
  const fs::path link =
      home / fmt::format("{:016x}-{}", fingerprint(file.native()), file.filename().string());
  fs::create_directories(home);
  if (symlink(file.c_str(), link.c_str()) != 0 && errno != EEXIST) {
    throw std::system_error(errno, std::generic_category(), link);
  }
  return link;
}

class Flags final : public Command {
 public:
  About about() const override {
    return {"flags", "Print the flags with which refrace's clang instruments a library",
            fmt::format("make CC={} CFLAGS=\"-O1 $(refrace flags --profile full --compile)\"",
                        fs::path(toolchain::kCCompiler).filename().string())};
  }

  void declare(OptionSet& options) override {
    options.value("--profile", "full|memory|race|bench", "The profile to build for (required)",
                  [this](const std::string& text) {
                    profile_ = lower_case(text) == name_of(Profile::Bench)
                                   ? Profile::Bench
                                   : build_of(parse_profile(text));
                  });
    options.flag("--compile", "For compiling C or C++ (the default)", compile_);
    options.flag("--link", "For linking a shared library", link_);
  }

  int run(const Arguments&) override {
    if (!profile_) {
      throw UsageError("give --profile full, or --profile race: a library is built for each");
    }
    Arguments flags;
    if (compile_ || !link_) {
      flags = instrumentation_flags(*profile_, plain_path_to(installed_pass()));
      // Build systems pass these to the linker too.
      flags.emplace_back("-Qunused-arguments");
    }
    if (link_ && *profile_ != Profile::Bench) {
      const bool race = *profile_ == Profile::Race;
      flags.emplace_back(race ? "-fsanitize=thread" : "-fsanitize=address,undefined");
      // One command may both compile and link, and the last word on these counts.
      if (!race) flags.emplace_back("-fno-sanitize=vptr,function");
      // The worker defines the hooks, so they are undefined here whatever the project asks for.
      flags.emplace_back("-Wl,-z,undefs");
    }
    print_result_text(fmt::format("{}\n", fmt::join(flags, " ")));
    return kNothingFound;
  }

 private:
  std::optional<Profile> profile_;
  bool compile_ = false;
  bool link_ = false;
};

const Registered<Flags> kFlags;

}  // namespace
}  // namespace refrace
