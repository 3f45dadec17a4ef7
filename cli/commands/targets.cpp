#include <fmt/format.h>

#include "cli/base/command.hpp"
#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/targets/availability.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

class Targets final : public Command {
 public:
  About about() const override {
    return {"targets", "List the built-in targets", "refrace targets"};
  }
  void declare(OptionSet&) override {}

  int run(const Arguments&) override {
    for (const Target& target : built_in_targets()) {
      std::string text = target.description;
      if (!locate_library(target)) text += " (unavailable: install " + target.needs.package + ")";
      print_result_text(wrapped(text, fmt::format("{:<26} ", target.name)));
    }
    return kNothingFound;
  }
};

const Registered<Targets> kTargets;

}  // namespace
}  // namespace refrace
