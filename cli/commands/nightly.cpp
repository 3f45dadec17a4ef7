#include <fmt/format.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/campaign/target_names.hpp"
#include "cli/nightly/night.hpp"
#include "cli/targets/catalogue.hpp"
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

void require_a_known_target(const NightOptions& options) {
  std::optional<UsageError> first;
  for (const std::string& given : options.targets) {
    try {
      find_target_or_test(given, options.compiler_arguments, ".");
      return;
    } catch (const UsageError& error) {
      if (!first) first = error;
    }
  }
  throw UsageError(first->what());
}

// Holds back the first bad value until all the options are read, and the folder is known.
class PatientOptions final : public OptionSet {
 public:
  PatientOptions(OptionSet& options, std::string& mistake) : options_(options), mistake_(mistake) {}

  void value(const std::string& name, const std::string& type, const std::string& help,
             Take take) override {
    options_.value(name, type, help, patient(name, std::move(take)));
  }
  void values(const std::string& name, const std::string& type, const std::string& help,
              Take take) override {
    options_.values(name, type, help, patient(name, std::move(take)));
  }
  void flag(const std::string& name, const std::string& help, bool& given) override {
    options_.flag(name, help, given);
  }
  void flag_off(const std::string& name, const std::string& help, bool& on) override {
    options_.flag_off(name, help, on);
  }

 private:
  Take patient(const std::string& name, Take take) const {
    return [name, take = std::move(take), &mistake = mistake_](const std::string& text) {
      try {
        take(text);
      } catch (const UsageError& error) {
        if (mistake.empty()) mistake = name + ": " + error.what();
      }
    };
  }

  OptionSet& options_;
  std::string& mistake_;
};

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

  void declare(OptionSet& strict) override {
    using Text = const std::string&;
    PatientOptions options(strict, mistake_);
    options.values("TARGET", "", "Adapters and tests (default: refrace.json's, or the runtime's)",
                   [this](Text text) {
                     if (identities_.insert(identity_of(text)).second)
                       options_.targets.push_back(text);
                   });
    options.value("--dir", "DIR", "The campaign's folder (default: refrace-nightly)",
                  [this](Text text) { options_.folder = text; });
    options.value("--shard", "I/N", "Be shard I of N, from 1; each needs a folder of its own",
                  [this](Text text) { parse_shard(text); });
    options.value("--label", "TEXT", "A name for this night, such as a tag or a build's number",
                  [this](Text text) { parse_label(text); });
    options_.search.declare(options);
    options.values("--corpus", "PATH", "Add these .ops files or folders to the corpus",
                   [this](Text text) { seed_paths_.emplace_back(text); });
    options.flag("--no-bench", "Leave out the benchmark gate", options_.no_bench);
    options.flag("--new-baseline", "Make tonight's costs the benchmarks' baseline",
                 options_.new_baseline);
  }

  int run(const Arguments& compiler_arguments) override {
    options_.compiler_arguments = compiler_arguments;
    try {
      prepare();
    } catch (const UsageError& error) {
      record_refusal(options_, error.what());
      throw;
    }
    return run_night(options_);
  }

 private:
  // A mistake in the command starts no campaign.
  void prepare() {
    if (!mistake_.empty()) throw UsageError(mistake_);
    if (options_.no_bench && options_.new_baseline) {
      throw UsageError("give --no-bench or --new-baseline, not both");
    }
    if (options_.targets.empty()) options_.targets = default_targets();
    require_a_known_target(options_);
    options_.seeds = load_programs(seed_paths_);
  }

  void parse_label(const std::string& text) {
    constexpr std::size_t kLongest = 200;
    if (text.size() > kLongest)
      throw UsageError(fmt::format("a label has at most {} bytes", kLongest));
    options_.label = text;
  }

  void parse_shard(std::string text) {
    std::erase(text, ' ');
    const std::size_t slash = text.find('/');
    if (slash == std::string::npos) throw UsageError(shown(text) + " is not a shard such as 1/4");
    options_.shards = parse_number(text.substr(slash + 1), 1, kMostShards);
    options_.shard = parse_number(text.substr(0, slash), 1, options_.shards);
  }

  NightOptions options_;
  std::set<std::string> identities_;  // of the targets
  std::vector<fs::path> seed_paths_;
  std::string mistake_;
};

const Registered<Nightly> kNightly;

}  // namespace
}  // namespace refrace
