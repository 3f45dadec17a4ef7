#include <fmt/format.h>

#include "cli/base/command.hpp"
#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/targets/availability.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

std::string description_of(const Target& target) {
  if (!target.is_test)
    return target.description.empty() ? target.adapter.filename().string() : target.description;
  std::string files = target.adapter.filename();
  for (const fs::path& source : target.more_sources) files += ", " + source.filename().string();
  return "A test, for `refrace test`: " + (target.description.empty() ? files : target.description);
}

void list_targets(const std::vector<Target>& targets) {
  for (const Target& target : targets) {
    std::string text = description_of(target);
    if (!locate_library(target)) text += " (unavailable: install " + target.needs.package + ")";
    print_result_text(wrapped(printable(text), fmt::format("{:<26} ", printable(target.name))));
  }
}

class Targets final : public Command {
 public:
  About about() const override {
    return {"targets", "List the built-in targets, and those of refrace.json", "refrace targets"};
  }
  void declare(OptionSet&) override {}

  int run(const Arguments&) override {
    list_targets(built_in_targets());
    if (const std::vector<Target> own = user_targets("."); !own.empty()) {
      print_result_text(fmt::format("\nIn {}\n", printable(own[0].catalogue.string())));
      list_targets(own);
    }
    return kNothingFound;
  }
};

const Registered<Targets> kTargets;

}  // namespace
}  // namespace refrace
