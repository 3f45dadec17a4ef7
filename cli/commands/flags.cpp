#include <fmt/format.h>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/options.hpp"
#include "cli/targets/build.hpp"
#include "cli/targets/build_cache.hpp"
#include "program/lines.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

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
