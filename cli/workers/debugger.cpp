#include "cli/workers/debugger.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/base/errors.hpp"
#include "cli/targets/cache_folder.hpp"
#include "cli/targets/library_build.hpp"
#include "cli/workers/debugger_script.hpp"
#include "report/failing_step.hpp"

namespace refrace {
namespace {

struct StopPlan {
  DebuggerStop stop;
  std::string then;  // the script's function that goes on from there
  SourceLine line;
};

// Many findings are noticed only when the user's function has returned, so the job stops earlier.
StopPlan plan_stop(const Finding& finding, std::uint64_t run) {
  const std::vector<FailingStep> steps = failing_steps(finding);
  if (steps.empty()) return {};
  const FailingStep& step = steps.front();
  StopPlan plan;
  if (!shown_lines(step.lines).empty()) plan.line = own_line_of(step.lines);
  if (step.on_last_stack) return plan;
  if (step.access) {
    plan.stop = {.run = run, .access = finding.observed.accesses[*step.access].entry.ordinal};
    return plan;
  }
  plan.stop = {.run = run, .call = step.call};
  plan.then = finding.hung          ? "go_on_into_the_hang"
              : plan.line.line != 0 ? "go_on_to_the_line"
                                    : "go_on_to_the_users_code";
  return plan;
}

}  // namespace

DebuggedJob::DebuggedJob(const BuiltTarget& built, const Worker& worker, const Finding& finding)
    : executable_(worker.record().modules[0].path.view()),
      environment_(environment_of(built.target(), build_of(worker.profile()))) {
  for (const auto& [name, value] : sanitizer_options()) environment_[name] = value;
  const auto fresh = std::make_unique<Record>();
  fresh->request = worker.record().request;
  const StopPlan plan = plan_stop(finding, worker.record().runs);
  fresh->request.debugger_stop = plan.stop;
  plan_ = nlohmann::json{{"then", plan.then},
                         {"file", fs::path(plan.line.file).filename().string()},
                         {"line", plan.line.line},
                         {"not_the_users", kNotTheUsersCode}}
              .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  fresh->input.assign(worker.record().input.view());
  // There will be no driver to ask.
  fresh->unseen = worker.record().unseen;
  record_.append({reinterpret_cast<const char*>(fresh.get()), sizeof(Record)});
}

void DebuggedJob::become_gdb() const {
  // The worker finds one order waiting and then the end of the stream, as if its driver had left.
  // Our end stays open in gdb, for the worker to write to.
  int ends[2] = {-1, -1};
  const Signal start = Signal::Start;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || write(ends[0], &start, 1) != 1) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  shutdown(ends[0], SHUT_WR);
  dup2(ends[1], kControlFd);
  dup2(record_.descriptor(), kRecordFd);

  Arguments commands = {
      "set debuginfod enabled off", "set startup-with-shell off", "set print thread-events off",
      "set print inferior-events off", "set pagination off", "set confirm off",
      // Each job runs in a fork of the worker.
      "set follow-fork-mode child",
      // Every sanitizer's report ends here, on the stack that failed.
      "break __sanitizer::Die",
      // And here do the harness's own findings.
      "break 'refrace::end_job(refrace::Record&, refrace::Verdict const&)'",
      "break refrace_stop_for_debugger",
      // A target that exits leaves no other trace.
      "set breakpoint pending on", "break -qualified exit", "break -qualified _exit"};
  for (const auto& [name, value] : environment_) {
    commands.push_back(fmt::format("set environment {}={}", name, value));
  }
  commands.insert(commands.end(), {"run", "python plan = " + plan_ + kDebuggerScript});

  Arguments arguments = {"gdb", "-quiet", executable_};
  for (const std::string& command : commands) arguments.insert(arguments.end(), {"-ex", command});
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  keep_holding_after_exec();
  execvp(pointers[0], pointers.data());
  throw UsageError(fmt::format("cannot run gdb: {}", std::strerror(errno)));
}

}  // namespace refrace
