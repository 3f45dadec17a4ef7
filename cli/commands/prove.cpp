#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/proving/proof_report.hpp"
#include "cli/search/complete.hpp"
#include "cli/search/search.hpp"

namespace refrace {
namespace {

class Prove final : public Command {
 public:
  About about() const override {
    return {"prove", "Check every behaviour of every program of up to so many operations",
            "refrace prove my_ptr.cpp --ops 4 -- -Iinclude"};
  }

  void declare(OptionSet& options) override {
    constexpr double kHour = 3600;
    using Text = const std::string&;
    options.value("TARGET", "", "A built-in target's name, or an adapter's source file",
                  [this](Text text) { target_ = text; });
    options.value("--ops", "N", "Operations on the threads, beside the set-up",
                  [this](Text text) { ops_ = parse_number(text, 1, kMostEnumeratedOps); });
    options.value("--threads", "T", "At most this many threads (default: 2)",
                  [this](Text text) { threads_ = parse_number(text, 1, kMostEnumeratedThreads); });
    options_.default_seconds = kHour;
    options_.declare(options);
  }

  int run(const Arguments& compiler_arguments) override {
    if (ops_ == 0) throw UsageError("say how large the programs may be, as in --ops 4");
    require_full_profile(options_, "`prove`");
    BuiltTarget built(for_complete_search(find_target(target_, compiler_arguments, ".")),
                      options_.profiles);
    Proof proof = prove(built, options_, ops_, threads_);
    describe_programs(proof, built, options_.excluded());
    if (!options_.json) return conclude_in_text(proof.summary, print_proof(proof));
    print_result_text(proof_json(proof));
    return exit_status(proof.summary);
  }

 private:
  std::string target_;
  std::uint32_t ops_ = 0;
  std::uint32_t threads_ = 2;
  SearchOptions options_;
};

const Registered<Prove> kProve;

}  // namespace
}  // namespace refrace
