#include <fmt/format.h>

#include "cli/catalogue.hpp"
#include "cli/command.hpp"
#include "cli/errors.hpp"
#include "cli/terminal.hpp"
#include "report/layout.hpp"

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
      print_result_text(wrapped(target.description, fmt::format("{:<26} ", target.name)));
    }
    return kNothingFound;
  }
};

const Registered<Targets> kTargets;

}  // namespace
}  // namespace refrace
