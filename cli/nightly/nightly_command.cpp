#include <algorithm>

#include "cli/catalogue.hpp"
#include "cli/errors.hpp"
#include "cli/nightly/night.hpp"
#include "program/lines.hpp"

namespace refrace {
namespace {

constexpr std::uint32_t kMostShards = 256;

// In a project with a refrace.json, its targets; elsewhere, those of the reference runtime.
std::vector<std::string> default_targets() {
  std::vector<std::string> names;
  for (const Target& target : user_targets(".")) names.push_back(target.name);
  if (!names.empty()) return names;
  for (const Target& target : built_in_targets()) {
    if (target.adapter.parent_path().parent_path().filename() == "runtime")
      names.push_back(target.name);
  }
  return names;
}

class Nightly final : public Command {
 public:
  Nightly() {
    options_.folder = "refrace-nightly";
    options_.search.default_seconds = 8 * 3600;
    options_.search.has_out = false;
  }

  About about() const override {
    return {"nightly", "Run a night of a campaign that keeps its corpus and tracks its findings",
            "refrace nightly my_ptr.cpp --dir campaign --time 8h -- -Iinclude"};
  }

  void declare(OptionSet& options) override {
    using Text = const std::string&;
    options.values("TARGET", "", "Default: those of refrace.json, or else the reference runtime's",
                   [this](Text text) {
                     if (std::ranges::count(options_.targets, text) == 0)
                       options_.targets.push_back(text);
                   });
    options.value("--dir", "DIR", "The campaign's folder (default: refrace-nightly)",
                  [this](Text text) { options_.folder = text; });
    options.value("--shard", "I/N", "Be shard I of N, from 1; each needs a folder of its own",
                  [this](Text text) { parse_shard(text); });
    options_.search.declare(options);
    options.values("--corpus", "PATH", "Add these .ops files or folders to the corpus",
                   [this](Text text) { options_.seeds.emplace_back(text); });
    options.flag("--no-bench", "Leave out the benchmark gate", options_.no_bench);
    options.flag("--new-baseline", "Make tonight's costs the benchmarks' baseline",
                 options_.new_baseline);
  }

  int run(const Arguments& compiler_arguments) override {
    if (options_.no_bench && options_.new_baseline) {
      throw UsageError("give --no-bench or --new-baseline, not both");
    }
    if (options_.targets.empty()) options_.targets = default_targets();
    options_.compiler_arguments = compiler_arguments;
    return run_night(options_);
  }

 private:
  void parse_shard(std::string text) {
    std::erase(text, ' ');
    const std::size_t slash = text.find('/');
    if (slash == std::string::npos) throw UsageError(shown(text) + " is not a shard such as 1/4");
    options_.shards = parse_number(text.substr(slash + 1), 1, kMostShards);
    options_.shard = parse_number(text.substr(0, slash), 1, options_.shards);
  }

  NightOptions options_;
};

const Registered<Nightly> kNightly;

}  // namespace
}  // namespace refrace
