#include "cli/targets/build_cache.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <random>
#include <thread>

#include "cli/base/errors.hpp"
#include "cli/base/process.hpp"
#include "cli/base/terminal.hpp"
#include "cli/targets/lack_of_room.hpp"

namespace refrace {
namespace {

// Written last, and ends with the state of the output. So a run that a kill or a power cut has left
// in part is never taken for whole.
constexpr const char* kStamp = "inputs";

std::set<fs::path> outputs_handed_out;

// Another step's output stands for that step, or every edit would give the link a new entry.
fs::path entry_of(const BuildStep& step) {
  Arguments key = compiler_environment();
  key.insert(key.end(), {step.setting, find_program(step.arguments[0])});
  for (const fs::path argument : step.arguments) {
    key.push_back(is_output_of_a_step(argument) ? argument.parent_path().parent_path() : argument);
  }
  return cache_entry(key);
}

// The name of a run begins with this.
std::string run_prefix(const BuildStep& step) {
  return fmt::format("{:016x}-", fingerprint(fmt::format("{}", fmt::join(step.arguments, "\n"))));
}

std::vector<PathLookup> lookups_of(const fs::path& run) {
  return parse_lookups(read_file(run / kStamp));
}

bool is_fresh(const fs::path& output) {
  try {
    const std::vector<PathLookup> lookups = lookups_of(output.parent_path());
    return !lookups.empty() && lookups.back() == PathLookup::of(output, FileUse::Probed) &&
           std::ranges::all_of(lookups, &PathLookup::still_holds);
  } catch (const UsageError&) {
    // It is under way, or has just been removed.
    return false;
  }
}

std::optional<fs::path> fresh_output(const BuildStep& step, const fs::path& entry) {
  // In order, so that all refraces settle on the same one.
  const std::set<fs::path> runs(fs::directory_iterator(entry), fs::directory_iterator{});
  for (const fs::path& run : runs) {
    fs::path output = run / step.output_name;
    if (!run.filename().native().starts_with(run_prefix(step)) || !is_fresh(output)) continue;
    hold(run);
    // Another refrace may have removed it just before.
    if (fs::exists(output)) return output;
  }
  return std::nullopt;
}

fs::path start_run(const BuildStep& step, const fs::path& entry) {
  for (const fs::path& old : std::set<fs::path>(fs::directory_iterator(entry), {})) {
    remove_unless_held(old);
  }
  std::random_device random;
  const fs::path run = entry / fmt::format("{}{:08x}{:08x}", run_prefix(step), random(), random());
  hold(run);
  fs::create_directory(run);
  return run;
}

// The tracer does not see the loader open a plugin.
std::vector<PathLookup> plugins_of(const BuildStep& step) {
  std::vector<PathLookup> plugins;
  for (const std::string& argument : step.arguments) {
    const std::string path =
        argument.substr(argument.starts_with('-') ? argument.find('=') + 1 : 0);
    if (path.ends_with(".so")) plugins.push_back(PathLookup::of(path, FileUse::Probed));
  }
  return plugins;
}

class RunningStep {
 public:
  // Sets `output`.
  RunningStep(const BuildStep& step, const fs::path& entry, fs::path& output)
      : step_(step),
        output_(output = start_run(step, entry) / step.output_name),
        lookups_(plugins_of(step)),
        trace_(output_.parent_path()),
        process_(launch()) {}

  bool running() { return process_.running(); }

  std::optional<std::string> finish() {
    constexpr std::size_t kMostOutput = std::size_t{16} << 20;
    if (process_.wait() != 0) {
      // On a full disk, what it has left would take the last of the room.
      std::error_code left_for_next_time;
      fs::remove_all(output_.parent_path(), left_for_next_time);
      return printed_.tail(kMostOutput);
    }
    if (!fs::exists(output_)) {
      return "  the compiler made no file. Leave out any flag that stops it early, such as "
             "-fsyntax-only";
    }
    std::ranges::copy(trace_.lookups(), std::back_inserter(lookups_));
    if (step_.complete) step_.complete(output_, lookups_);
    lookups_.push_back(PathLookup::of(output_, FileUse::Probed));
    write_file(output_.parent_path() / kStamp, print_lookups(lookups_), Outlasts::OurEnd);
    return std::nullopt;
  }

 private:
  Launch launch() const {
    Arguments arguments = step_.arguments;
    arguments.insert(arguments.end(), {"-o", output_});
    return trace_.traced({.arguments = arguments,
                          // ccache would hide what the compiler looks for, and miss a new header.
                          .environment = {{"CCACHE_DISABLE", "1"}},
                          .descriptors = {{STDOUT_FILENO, printed_.descriptor()},
                                          {STDERR_FILENO, printed_.descriptor()}}});
  }

  const BuildStep& step_;
  fs::path output_;
  std::vector<PathLookup> lookups_;
  ToolTrace trace_;
  MemoryFile printed_;
  Process process_;
};

}  // namespace

fs::path installed_pass() { return installation() / "lib/refrace/pass.so"; }

std::string pass_flag(const fs::path& pass) { return "-fpass-plugin=" + pass.string(); }

Arguments compiler_environment() {
  Arguments settings;
  for (const char* name :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH",
        "OBJCPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX",
        "CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG", "SOURCE_DATE_EPOCH"}) {
    if (const char* value = std::getenv(name))
      settings.push_back(fmt::format("{}={}", name, value));
  }
  return settings;
}

bool is_output_of_a_step(const fs::path& file) { return outputs_handed_out.contains(file); }

std::set<fs::path> inputs_of(const fs::path& output) {
  std::set<fs::path> inputs;
  for (const PathLookup& lookup : lookups_of(output.parent_path())) {
    if (lookup.use == FileUse::Read && lookup.found_a_file()) {
      inputs.insert(fs::absolute(lookup.path));
    }
  }
  return inputs;
}

std::set<fs::path> files_behind(const fs::path& output) {
  std::set<fs::path> files;
  for (const fs::path& input : inputs_of(output)) {
    files.merge(is_output_of_a_step(input) ? files_behind(input) : std::set{input});
  }
  return files;
}

bool is_outdated(const fs::path& output) {
  return std::ranges::any_of(lookups_of(output.parent_path()), [](const PathLookup& lookup) {
    if (is_output_of_a_step(lookup.path)) {
      return lookup.use == FileUse::Read && is_outdated(lookup.path);
    }
    return lookup != PathLookup::doubt() && !lookup.still_holds();
  });
}

Outputs bring_up_to_date(const std::vector<BuildStep>& steps, const std::string& activity) {
  Outputs outputs{.paths = std::vector<fs::path>(steps.size())};
  std::list<RunningStep> running;
  bool built = false;
  for (std::size_t next = 0; next < steps.size() || !running.empty();) {
    if (interrupted()) throw Interrupted();
    if (next < steps.size() && running.size() < std::max(1U, std::thread::hardware_concurrency())) {
      const fs::path entry = entry_of(steps[next]);
      use_entry(entry);
      if (const auto output = fresh_output(steps[next], entry)) {
        outputs.paths[next] = *output;
      } else {
        running.emplace_back(steps[next], entry, outputs.paths[next]);
      }
      ++next;
      continue;
    }
    built = true;
    show_progress(activity);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    const auto ended = std::ranges::find_if_not(running, &RunningStep::running);
    if (ended == running.end()) continue;
    if (auto failure = ended->finish()) {
      reject_lack_of_room(*failure, activity + " into " + cache_root().string());
      return {{}, std::move(failure)};
    }
    running.erase(ended);
  }
  if (built) forget_unused_entries();
  outputs_handed_out.insert(outputs.paths.begin(), outputs.paths.end());
  return outputs;
}

}  // namespace refrace
