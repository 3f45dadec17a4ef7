#include "runner.hpp"

#include <fnmatch.h>

#include <cstdlib>
#include <regex>
#include <set>
#include <sstream>

namespace refrace::test {
namespace {

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool is_true(const std::string& value) { return !value.empty() && value != "false"; }

// Without brackets, and with a space on each side of an operator.
std::string evaluate(const std::string& expression, const Context& context) {
  for (const std::string sign : {" || ", " && ", " == ", " != "}) {
    const std::size_t at = expression.find(sign);
    if (at == std::string::npos) continue;
    const std::string left = evaluate(expression.substr(0, at), context);
    const std::string right = evaluate(expression.substr(at + sign.size()), context);
    if (sign == " || ") return is_true(left) ? left : right;
    if (sign == " && ") return is_true(left) ? right : left;
    return (left == right) == (sign == " == ") ? "true" : "false";
  }
  if (expression.starts_with('!'))
    return is_true(evaluate(expression.substr(1), context)) ? "false" : "true";
  if (expression.starts_with('\'')) return expression.substr(1, expression.size() - 2);
  if (expression == "cancelled()") return "false";
  if (expression.find_first_of("( ") != std::string::npos)
    throw std::runtime_error("cannot evaluate " + expression);
  return context.contains(expression) ? context.at(expression) : "";
}

std::string expand(const YAML::Node& node, const Context& context) {
  static const std::regex kExpression(R"(\$\{\{ (.*?) \}\})");
  std::string done;
  auto rest = node.as<std::string>("");
  for (std::smatch match; std::regex_search(rest, match, kExpression); rest = match.suffix()) {
    done += match.prefix().str() + evaluate(match[1], context);
  }
  return done + rest;
}

bool matches(const std::string& pattern, const fs::path& path) {
  return fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

void copy_into(const fs::path& from, const fs::path& folder) {
  fs::create_directories(folder);
  fs::copy(from, folder, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
}

}  // namespace

class Runner::Job {
 public:
  Job(const Runner& runner, const std::string& name, fs::path workspace, Context context)
      : runner_(runner),
        workspace_(std::move(workspace)),
        temporary_(runner.folder_ / "temp" / name),
        context_(std::move(context)) {
    if (fs::exists(workspace_ / ".git")) {
      git({"clean", "-ffdx", "--exclude=/build"});
    } else {
      fs::remove_all(workspace_);
      fs::create_directories(workspace_);
    }
    for (const std::string file :
         {"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY", "GIT_CONFIG_GLOBAL"}) {
      environment_[file] = temporary_ / file;
      write_file(temporary_ / file, "", Outlasts::OurEnd);
    }
  }

  JobResult run(const YAML::Node& job) {
    for (const auto& variable : job["env"]) {
      environment_[variable.first.as<std::string>()] = expand(variable.second, context_);
    }
    for (const YAML::Node& step : job["steps"]) {
      const std::string outcome = !is_due(step) ? "skipped" : take(step) ? "success" : "failure";
      context_["steps." + step["id"].as<std::string>("") + ".outcome"] = outcome;
      result_.failed |= outcome == "failure";
    }
    result_.summary = read_file(environment_.at("GITHUB_STEP_SUMMARY"));
    return result_;
  }

 private:
  // Only a condition that asks for the job's status can outlast a failure.
  bool is_due(const YAML::Node& step) const {
    const auto condition = step["if"].as<std::string>("");
    if (result_.failed && condition.find("cancelled()") == std::string::npos) return false;
    return condition.empty() || is_true(expand(step["if"], context_));
  }

  bool take(const YAML::Node& step) {
    if (step["run"]) return run_script(step);
    const auto uses = step["uses"].as<std::string>();
    const std::string action = uses.substr(0, uses.find('@'));
    Context with;
    for (const auto& input : step["with"]) {
      with[input.first.as<std::string>()] = expand(input.second, context_);
    }
    if (action == "actions/checkout") {
      git({"init"});
      git({"fetch", "--depth=1", runner_.repository_});
      git({"checkout", "--force", "FETCH_HEAD"});
    } else if (action == "actions/cache/save") {
      copy_into(workspace_ / with.at("path"), caches_ / with.at("key") / with.at("path"));
    } else if (action == "actions/cache/restore") {
      restore(with.at("path"), with.at("restore-keys"));
    } else if (action == "actions/upload-artifact") {
      upload(lines_of(with.at("path")), runner_.artifact(with.at("name")));
    } else if (action == "actions/download-artifact") {
      download(with.contains("name") ? with.at("name") : with.at("pattern"),
               with.contains("name") || is_true(with["merge-multiple"]));
    } else {
      throw std::runtime_error("no stand-in for " + uses);
    }
    return true;
  }

  bool run_script(const YAML::Node& step) {
    const std::string script = expand(step["run"], context_);
    // A test leaves the machine's packages alone.
    if (std::regex_search(script, std::regex("apt-get|install-packages"))) return true;
    const Finished run = run_process({.arguments = {"bash", "-eo", "pipefail", "-c", script},
                                      .environment = environment_,
                                      .directory = workspace_});
    const auto name = step["name"].as<std::string>(script);
    result_.steps[name] = run;
    result_.log += "== " + name + "\n" + run.out + run.err;
    for (const std::string& folder : take_lines("GITHUB_PATH")) {
      environment_.at("PATH").insert(0, folder + ":");
    }
    for (const std::string& line : take_lines("GITHUB_OUTPUT")) {
      const std::size_t sign = line.find('=');
      context_["steps." + step["id"].as<std::string>("") + ".outputs." + line.substr(0, sign)] =
          line.substr(sign + 1);
    }
    return run.status == 0;
  }

  void git(Words arguments) const {
    arguments.insert(arguments.begin(), "git");
    const Finished run = run_process({.arguments = arguments, .directory = workspace_});
    if (run.status != 0) throw std::runtime_error(run.err);
  }

  Words take_lines(const std::string& variable) const {
    const std::string text = read_file(environment_.at(variable));
    fs::resize_file(environment_.at(variable), 0);
    return lines_of(text);
  }

  // Runs' numbers all have one length, so the last key is the newest.
  void restore(const std::string& path, const std::string& prefix) const {
    std::set<fs::path> saved;
    for (const fs::path& cache : fs::directory_iterator(caches_)) {
      if (matches(prefix + "*", cache.filename()) && fs::exists(cache / path)) saved.insert(cache);
    }
    if (!saved.empty()) copy_into(*saved.rbegin() / path, workspace_ / path);
  }

  // A file or a folder, and then patterns of what to leave out, each after a `!`.
  void upload(const Words& paths, const fs::path& artifact) const {
    fs::remove_all(artifact);
    const fs::path root = workspace_ / paths.front();
    if (!fs::is_directory(root)) return copy_into(root, artifact);
    for (const fs::path& file : fs::recursive_directory_iterator(root)) {
      const auto leaves_out = [&](const std::string& pattern) {
        return matches(pattern.substr(1), file.lexically_relative(workspace_));
      };
      if (fs::is_directory(file) || std::any_of(paths.begin() + 1, paths.end(), leaves_out))
        continue;
      copy_into(file, artifact / file.lexically_relative(root).parent_path());
    }
  }

  void download(const std::string& pattern, bool into_one_folder) const {
    for (const fs::path& artifact : fs::directory_iterator(runner_.artifact(""))) {
      if (!matches(pattern, artifact.filename())) continue;
      copy_into(artifact, into_one_folder ? workspace_ : workspace_ / artifact.filename());
    }
  }

  const Runner& runner_;
  const fs::path workspace_;
  const fs::path temporary_;
  const fs::path caches_ = runner_.folder_ / "caches";
  Context context_;
  Environment environment_ = {{"PATH", std::getenv("PATH")},
                              {"GITHUB_WORKSPACE", workspace_},
                              {"RUNNER_TEMP", temporary_},
                              {"TAR_OPTIONS", "--skip-old-files"}};
  JobResult result_;
};

Runner::Runner(const fs::path& workflow, fs::path repository, fs::path folder)
    : workflow_(YAML::LoadFile(workflow)),
      repository_(std::move(repository)),
      folder_(std::move(folder)) {
  fs::create_directories(folder_ / "caches");
}

void Runner::dispatch(const Context& inputs) {
  context_ = {{"github.run_id", std::to_string(1000 + ++runs_)}, {"github.run_attempt", "1"}};
  for (const auto& [name, value] : inputs) {
    if (!workflow_["on"]["workflow_dispatch"]["inputs"][name])
      throw std::runtime_error("the workflow has no input " + name);
    context_["inputs." + name] = value;
  }
  fs::remove_all(artifact(""));
}

JobResult Runner::run(const std::string& job, const fs::path& workspace,
                      const Context& more) const {
  Context context = more;
  context.insert(context_.begin(), context_.end());
  const fs::path kept = folder_ / "workspaces" / job / workspace.relative_path();
  fs::create_directories(kept);
  fs::create_directories(workspace.parent_path());
  fs::rename(kept, workspace);
  JobResult result = Job(*this, job, workspace, context).run(workflow_["jobs"][job]);
  fs::rename(workspace, kept);
  return result;
}

}  // namespace refrace::test
