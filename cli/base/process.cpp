#include "cli/base/process.hpp"

#include <fcntl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/search_path.hpp>
#include <csignal>

namespace refrace {

namespace bp = boost::process;

struct Process::Child {
  bp::child process;
};

fs::path find_program(const std::string& name) {
  return name.find('/') == std::string::npos ? bp::search_path(name) : fs::path(name);
}

Process::Process(const Launch& launch) {
  const std::string& name = launch.arguments.at(0);
  const fs::path program = find_program(name);
  if (program.empty()) throw std::system_error(ENOENT, std::generic_category(), name);
  bp::environment environment = boost::this_process::environment();
  for (const auto& [variable, value] : launch.environment) environment[variable] = value;
  if (!launch.unset_prefix.empty()) {
    for (const auto& variable : bp::environment(environment)) {
      if (variable.get_name().starts_with(launch.unset_prefix))
        environment.erase(variable.get_name());
    }
  }

  const pid_t parent = getpid();
  // With many files open, one of ours may have a number that another is to get.
  std::vector<std::pair<int, Descriptor>> descriptors;
  for (const auto& [theirs, ours] : launch.descriptors) {
    const int above_all = launch.descriptors.rbegin()->first + 1;
    descriptors.emplace_back(theirs, Descriptor(fcntl(ours, F_DUPFD_CLOEXEC, above_all), "fcntl"));
  }
  const auto in_child = [&](auto& executor) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (const auto& [theirs, ours] : descriptors) dup2(ours.number(), theirs);
    if (launch.fixed_addresses) personality(ADDR_NO_RANDOMIZE);
    if (!launch.directory.empty() && chdir(launch.directory.c_str()) != 0) {
      executor.set_error(std::error_code(errno, std::generic_category()), "chdir");
      _exit(1);
    }
  };
  const std::vector<std::string> arguments(launch.arguments.begin() + 1, launch.arguments.end());
  child_ = std::make_unique<Child>(Child{bp::child(
      bp::exe = program, bp::args = arguments, environment, bp::extend::on_exec_setup = in_child)});
}

Process::~Process() {
  if (!running()) return;
  kill(-id(), SIGKILL);
  wait();
}

int Process::id() const { return child_->process.id(); }

bool Process::running() {
  std::error_code ignored;
  return child_->process.running(ignored);
}

int Process::wait() {
  child_->process.wait();
  const int status = child_->process.native_exit_code();
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Finished run_process(Launch launch) {
  constexpr std::size_t kMostOutput = std::size_t{64} << 20;
  const MemoryFile out;
  const MemoryFile err;
  launch.descriptors[STDOUT_FILENO] = out.descriptor();
  launch.descriptors[STDERR_FILENO] = err.descriptor();
  const int status = Process(launch).wait();
  return {status, out.tail(kMostOutput), err.tail(kMostOutput)};
}

double children_seconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

}  // namespace refrace
