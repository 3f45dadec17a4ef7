#include "cli/targets/build_cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <sstream>
#include <thread>

#include "cli/base/errors.hpp"
#include "cli/base/process.hpp"
#include "cli/base/terminal.hpp"

namespace refrace {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kLoadPass = "-fpass-plugin=";

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path stamp_of(const BuildStep& step) { return output_of(step).parent_path() / "inputs"; }

bool is_up_to_date(const BuildStep& step) {
  if (!fs::exists(stamp_of(step)) || !fs::exists(output_of(step))) return false;
  std::istringstream stamp(read_file(stamp_of(step)));
  for (std::string state, path; stamp >> state && std::getline(stamp.ignore(), path);) {
    if (state != state_of(path)) return false;
  }
  std::error_code read_only;
  fs::last_write_time(stamp_of(step), fs::file_time_type::clock::now(), read_only);
  return true;
}

// The prerequisites of the first rule.
std::vector<std::string> read_dependencies(const std::string& rule) {
  std::vector<std::string> words(1);
  for (std::size_t i = rule.find(": ") + 1; i < rule.size() && rule[i] != '\n'; ++i) {
    const char next = rule[i + 1];
    if ((rule[i] == '\\' && (next == ' ' || next == '#')) || (rule[i] == '$' && next == '$')) {
      words.back() += rule[++i];
    } else if (rule[i] == ' ' || (rule[i] == '\\' && next == '\n')) {
      i += rule[i] == '\\' ? 1 : 0;
      words.emplace_back();
    } else {
      words.back() += rule[i];
    }
  }
  std::erase(words, "");
  return words;
}

void forget_what_is_unused() {
  constexpr auto kKeptFor = 30 * 24h;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(cache_root(), error)) {
    const auto used = fs::last_write_time(entry.path() / "inputs", error);
    const bool ours = entry.path().filename().string().starts_with("step-");
    if (ours && !error && fs::file_time_type::clock::now() - used > kKeptFor)
      fs::remove_all(entry, error);
  }
}

// Works under a name of its own, so that another refrace never sees half an output.
class RunningStep {
 public:
  explicit RunningStep(const BuildStep& step)
      : step_(step),
        partial_(fmt::format("{}.{}", output_of(step).string(), getpid())),
        dependencies_(partial_ + ".d"),
        started_(fs::file_time_type::clock::now()),
        process_(launch()) {}
  RunningStep(const RunningStep&) = delete;
  RunningStep& operator=(const RunningStep&) = delete;
  ~RunningStep() {
    unlink(partial_.c_str());
    unlink(dependencies_.c_str());
  }

  bool running() { return process_.running(); }

  std::optional<std::string> finish() {
    constexpr std::size_t kMostOutput = std::size_t{16} << 20;
    if (process_.wait() != 0) return output_.tail(kMostOutput);
    // An assembler lists nothing.
    auto inputs = fs::exists(dependencies_) ? read_dependencies(read_file(dependencies_))
                                            : std::vector{step_.arguments.back()};
    inputs.push_back(step_.arguments[0]);
    for (const std::string& argument : step_.arguments) {
      if (argument.starts_with(kLoadPass)) inputs.push_back(argument.substr(kLoadPass.size()));
    }
    std::string stamp;
    for (const std::string& input : inputs) {
      std::error_code missing;
      const bool edited_meanwhile = fs::last_write_time(input, missing) > started_;
      stamp += fmt::format("{} {}\n", edited_meanwhile ? "edited" : state_of(input),
                           fs::absolute(input).string());
    }
    fs::rename(partial_, output_of(step_));
    write_file(stamp_of(step_), stamp);
    return std::nullopt;
  }

 private:
  Launch launch() const {
    fs::create_directories(output_of(step_).parent_path());
    Arguments arguments = step_.arguments;
    arguments.insert(arguments.end(), step_.dependency_arguments.begin(),
                     step_.dependency_arguments.end());
    arguments.back() = dependencies_;
    arguments.insert(arguments.end(), {"-o", partial_});
    return {.arguments = arguments,
            .descriptors = {{STDOUT_FILENO, output_.descriptor()},
                            {STDERR_FILENO, output_.descriptor()}}};
  }

  const BuildStep& step_;
  std::string partial_;
  std::string dependencies_;
  fs::file_time_type started_;
  MemoryFile output_;
  Process process_;
};

}  // namespace

fs::path installed_pass() { return installation() / "lib/refrace/pass.so"; }

std::string pass_flag(const fs::path& pass) { return std::string(kLoadPass) + pass.string(); }

fs::path cache_root() {
  if (const std::string own = environment("REFRACE_CACHE"); !own.empty()) return fs::absolute(own);
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); !xdg.empty()) return xdg / "refrace";
  if (const fs::path home = environment("HOME"); !home.empty()) return home / ".cache/refrace";
  throw UsageError("there is nowhere to keep compiled targets: set REFRACE_CACHE or HOME");
}

// The change time, unlike the modification time, cannot be set back by a copy or an archive.
std::string state_of(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return "missing";
  return fmt::format("{}.{}:{}", file.st_ctim.tv_sec, file.st_ctim.tv_nsec, file.st_size);
}

fs::path output_of(const BuildStep& step) {
  std::string key = fmt::format("{}", fmt::join(step.arguments, "\n"));
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    key += "\n" + environment(name);
  }
  return cache_root() / fmt::format("step-{:016x}", fingerprint(key)) / step.output_name;
}

std::set<fs::path> inputs_of(const fs::path& output) {
  std::set<fs::path> inputs;
  std::istringstream stamp(read_file(output.parent_path() / "inputs"));
  for (std::string state, line; stamp >> state && std::getline(stamp.ignore(), line);) {
    inputs.emplace(line);
  }
  return inputs;
}

std::set<fs::path> files_behind(const fs::path& output) {
  const fs::path folder = output.parent_path();
  std::set<fs::path> files;
  for (const fs::path& input : inputs_of(output)) {
    std::error_code missing;
    if (fs::equivalent(input.parent_path().parent_path(), folder.parent_path(), missing)) {
      files.merge(files_behind(input));
    } else {
      files.insert(input);
    }
  }
  return files;
}

std::optional<std::string> bring_up_to_date(const std::vector<BuildStep>& steps,
                                            const std::string& activity) {
  std::list<RunningStep> running;
  bool built = false;
  for (auto next = steps.begin(); next != steps.end() || !running.empty();) {
    if (interrupted()) throw Interrupted();
    if (next != steps.end() && running.size() < std::max(1U, std::thread::hardware_concurrency())) {
      if (!is_up_to_date(*next)) running.emplace_back(*next);
      ++next;
      continue;
    }
    built = true;
    show_progress(activity);
    std::this_thread::sleep_for(5ms);
    const auto ended = std::ranges::find_if_not(running, &RunningStep::running);
    if (ended == running.end()) continue;
    if (auto failure = ended->finish()) return failure;
    running.erase(ended);
  }
  if (built) forget_what_is_unused();
  return std::nullopt;
}

}  // namespace refrace
