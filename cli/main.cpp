#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

#include "cli/base/command.hpp"
#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "program/suggest.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

class Subcommand final : public OptionSet {
 public:
  explicit Subcommand(CLI::App& app) : app_(app) {}

  void value(const std::string& name, const std::string& type, const std::string& help,
             Take take) override {
    app_.add_option_function<std::string>(name, naming(name, std::move(take)), help)
        ->type_name(type)
        ->multi_option_policy(name[0] == '-' ? CLI::MultiOptionPolicy::TakeLast
                                             : CLI::MultiOptionPolicy::Throw)
        ->required(name[0] != '-');
  }

  void values(const std::string& name, const std::string& type, const std::string& help,
              Take take) override {
    const auto each = [take = naming(name, std::move(take))](const std::vector<std::string>& all) {
      std::ranges::for_each(all, take);
    };
    app_.add_option_function<std::vector<std::string>>(name, each, help)->type_name(type);
  }

  void flag(const std::string& name, const std::string& help, bool& given) override {
    app_.add_flag(name, given, help);
  }

  void flag_off(const std::string& name, const std::string& help, bool& on) override {
    app_.add_flag_callback(name, [&on] { on = false; }, help);
  }

 private:
  static Take naming(const std::string& name, Take take) {
    return [name, take = std::move(take)](const std::string& text) {
      try {
        take(text);
      } catch (const UsageError& error) {
        throw UsageError(name + ": " + error.what());
      }
    };
  }

  CLI::App& app_;
};

// Before the parser, which would speak only of a missing TARGET, or of extra words.
void reject_unknown_names(const CLI::App& app, const std::vector<std::string>& words) {
  if (words.empty() || words[0].starts_with('-')) return;
  std::vector<std::string> names;
  for (const auto& command : commands()) names.push_back(command->about().name);
  if (std::ranges::count(names, words[0]) == 0) {
    throw UsageError("unknown command `" + words[0] + "`" + suggestion(words[0], names));
  }
  names.clear();
  for (const CLI::Option* option : app.get_subcommand(words[0])->get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : words) {
    const std::string name = word.substr(0, word.find('='));
    if (name.starts_with("--") && std::ranges::count(names, name) == 0) {
      throw UsageError("unknown option `" + name + "`" + suggestion(name, names));
    }
  }
}

int run(std::vector<std::string> words) {
  const auto dashes = std::ranges::find(words, "--");
  const std::vector<std::string> for_compiler(dashes + (dashes == words.end() ? 0 : 1),
                                              words.end());
  words.erase(dashes, words.end());

  CLI::App app("Finds lifetime and concurrency bugs in reference-counting code.", "refrace");
  app.set_version_flag("--version", std::string("refrace ") + toolchain::kVersion);
  app.require_subcommand(1);
  app.footer("Exit status: 0 nothing found, 1 a finding, 2 bad usage or input, 3 no verdict.");
  for (const auto& command : commands()) {
    const Command::About about = command->about();
    CLI::App& subcommand = *app.add_subcommand(about.name, about.summary);
    subcommand.footer("Example:\n  " + about.example);
    Subcommand options(subcommand);
    command->declare(options);
  }
  reject_unknown_names(app, words);
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) {
      throw UsageError(std::string(error.what()) + "; see `refrace --help`");
    }
    std::ostringstream help;
    app.exit(error, help);
    print_result_text(help.str());
    return kNothingFound;
  }
  const auto chosen = std::ranges::find_if(
      commands(), [&](const auto& command) { return app.got_subcommand(command->about().name); });
  catch_interruptions();
  return (*chosen)->run(for_compiler);
}

}  // namespace
}  // namespace refrace

int main(int argc, char** argv) {
  using namespace refrace;
  survive_failed_writes();
  try {
    const int status = run({argv + 1, argv + argc});
    if (lost_output()) throw std::system_error(lost_output(), "cannot write to standard output");
    return status;
  } catch (const UsageError& error) {
    remark(error.what());
    return kBadUsage;
  } catch (const Interrupted& error) {
    remark(error.what());
    return kInterrupted;
  } catch (const std::exception& error) {
    remark(error.what());
    return kNoVerdict;
  }
}
