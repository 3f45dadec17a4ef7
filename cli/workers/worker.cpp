#include "cli/workers/worker.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/workers/activity.hpp"
#include "cli/workers/examine.hpp"
#include "cli/workers/foreign_code.hpp"
#include "program/declaration.hpp"
#include "report/sanitizer_log.hpp"

namespace refrace {
namespace {

constexpr std::size_t kMostLog = std::size_t{1} << 20;
constexpr int kLookEveryMilliseconds = 20;

double processor_seconds(int process) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

// One table serves every target and file that the driver meets, so it is the one to number them.
void give_codes_to_operations(Description& description) {
  std::size_t place = 0;
  for (Line& line : split_lines(description.declarations.view())) {
    try {
      const OpCode code = declare_op(read_declaration(line));
      description.declared_codes.at(place++) = code;
      description.supported.set(code);
    } catch (const std::length_error& full) {
      throw NoVerdict(full.what());
    }
  }
}

}  // namespace

std::map<std::string, std::string> sanitizer_options() {
  const std::string common = fmt::format(
      "symbolize=0 color=never handle_abort=1 handle_sigill=1 handle_sigtrap=1 print_module_map=0 "
      "stack_trace_format='{}' ",
      kStackTraceFormat);
  return {
      // The scheduler finds deadlocks that can really happen, and misuse of a lock with them.
      {"TSAN_OPTIONS", common + "halt_on_error=1 detect_deadlocks=0 report_mutex_bugs=0 "
                                "report_destroy_locked=0 report_thread_leaks=0 atexit_sleep_ms=0"},
      // Container checks raise false alarms when only part of a program is instrumented.
      {"ASAN_OPTIONS",
       common + "detect_leaks=0 detect_stack_use_after_return=0 detect_odr_violation=0 "
                "detect_container_overflow=0 quarantine_size_mb=16 malloc_context_size=16 "
                "print_legend=0"},
      {"UBSAN_OPTIONS", common + "print_stacktrace=1 report_error_type=1"},
  };
}

Worker::Worker(const fs::path& executable, Profile profile,
               const std::vector<std::string>& programs,
               std::map<std::string, std::string> environment)
    : profile_(profile) {
  for (const auto& [name, value] : sanitizer_options()) environment[name] = value;
  give(programs);
  record_file_.resize(sizeof(Record));
  void* shared = mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED,
                      record_file_.descriptor(), 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  // All zero is an empty Record, and leaves its many pages untouched until they are needed.
  record_ = static_cast<Record*>(shared);

  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  control_.emplace(ends[0], "socketpair");
  {
    const Descriptor theirs(ends[1], "socketpair");
    server_.emplace(Launch{.arguments = {executable},
                           .environment = std::move(environment),
                           .descriptors = {{STDOUT_FILENO, log_.descriptor()},
                                           {STDERR_FILENO, log_.descriptor()},
                                           {kControlFd, theirs.number()},
                                           {kRecordFd, record_file_.descriptor()},
                                           {kProgramsFd, programs_.descriptor()}},
                           .fixed_addresses = true});
  }
  await_idle();
  give_codes_to_operations(record_->description);
}

Worker::~Worker() {
  server_.reset();
  munmap(record_, sizeof(Record));
}

std::string Worker::log() const { return log_.tail(kMostLog); }

std::string Worker::file_of(const CodeRange& range) const {
  const auto file = foreign_files_.find(range.begin);
  return file != foreign_files_.end() ? file->second : "some code";
}

void Worker::excuse() const {
  record_->job_end = JobEnd::Restart;
  ++record_->statistics.excused;
}

void Worker::send(Signal signal) {
  ::send(control_->number(), &signal, 1, MSG_NOSIGNAL);
  state_ = State::Running;
  idle_seconds_ = stopped_seconds_ = 0;
}

void Worker::consult(AtomicSites& sites) {
  sites_ = &sites;
  record_->order_table = {.in_use = true};
}

void Worker::give(const std::vector<std::string>& programs) {
  std::string all;
  for (const std::string& program : programs) all.append(program.c_str(), program.size() + 1);
  programs_.resize(0);
  programs_.append(all);
}

std::int64_t Worker::leak_room_for(const JobRequest& request) const {
  constexpr std::int64_t kLittleRoom = std::int64_t{24} << 20;
  // TSan's shadow is twice the size of what it stands for.
  constexpr std::int64_t kCostUnderTsan = 3;
  if (leak_room_.target_keeps_much && *leak_room_.target_keeps_much) return kFullLeakRoom;
  return (leak_room_.searches || request.brief_leak_check ? kLittleRoom : kFullLeakRoom) /
         (profile_ == Profile::Race ? kCostUnderTsan : 1);
}

void Worker::start(const JobRequest& request, std::string_view input, Patience patience) {
  record_->request = request;
  record_->request.checks_races = profile_ == Profile::Full;
  record_->request.leak_room = leak_room_for(request);
  record_->input.assign(input);
  record_->fault.out_of_room = false;
  record_->fault.stack.depth = record_->fault.noticed.depth = 0;
  record_->fault.stuck_count = 0;
  record_->probes = {};
  record_->fault.race.reset();
  record_->stop = false;
  record_->in_target = record_->in_oracle = false;
  record_->runs = 0;
  record_->job_end = JobEnd::Running;
  log_.resize(0);
  patience_ = patience;
  hang_ = Hang::None;
  computed_at_heartbeat_ = computed_before_idling_ = 0;
  send(Signal::Start);
}

void Worker::await_idle() {
  Worker* const self = this;
  while (state_ != State::Idle) attend({&self, 1});
}

void Worker::run(const JobRequest& request, std::string_view input, Patience patience) {
  start(request, input, patience);
  await_idle();
}

void Worker::resume() { send(Signal::Continue); }

void Worker::ask_to_stop() {
  record_->stop = true;
  if (state_ == State::Paused) resume();
}

void Worker::kill_job(int signal) {
  if (const int job = record_->job_process; job > 0) kill(job, signal);
}

void Worker::abandon() {
  Worker* const self = this;
  while (state_ != State::Idle) {
    kill_job();
    attend({&self, 1});
  }
  record_->job_end = JobEnd::Clean;
}

void Worker::receive() {
  Signal signal{};
  if (read(control_->number(), &signal, 1) != 1) {
    lost_ = true;
    throw NoVerdict(
        fmt::format("the target's process ended with status {} outside any execution:\n{}",
                    server_->wait(), log_.tail(4000)));
  }
  if (signal == Signal::Question && sites_ != nullptr) {
    auto& [site, answer] = record_->order_table.question;
    answer = sites_->meet(address_of_call(*record_, site.pc), site.use, site.order);
    return resume();
  }
  if (signal == Signal::Classify) {
    CodeRange& question = record_->unseen.question;
    ForeignCode code = foreign_code_at(*record_, question.begin);
    question = code.range;
    foreign_files_[question.begin] = std::move(code.file);
    return resume();
  }
  state_ = signal == Signal::Paused ? State::Paused : State::Idle;
}

// Looks at a job that has made no step for `seconds` more.
bool Worker::is_asleep(double seconds) {
  constexpr double kWorthARemark = 10;
  const int job = record_->job_process;
  Activity activity = job > 0 ? activity_of(job) : Activity::Gone;
  if (activity == Activity::Gone) activity = activity_of(server_->id());
  if (activity != Activity::Stopped) {
    stopped_seconds_ = 0;
    return activity == Activity::Asleep;
  }
  if (stopped_seconds_ < kWorthARemark && stopped_seconds_ + seconds >= kWorthARemark) {
    remark(fmt::format("waiting for process {}, which has been stopped",
                       job > 0 ? job : server_->id()));
  }
  stopped_seconds_ += seconds;
  if (interrupted()) {
    // Or nothing would ever tell us that the job is over.
    kill(-server_->id(), SIGCONT);
  }
  return false;
}

void Worker::watch() {
  // The model and libFuzzer take no steps, and may rightly be busy for longer than a target.
  constexpr double kOutsideTargetSeconds = 60;
  // Time in which we were stopped, or busy, is not held against the job.
  constexpr double kLongestLook = 0.1;
  // A blocked job still uses a little of the processor: TSan has a thread that wakes now and then.
  constexpr double kIdleShare = 0.02;
  // Shorter silences are too common to ask the kernel about.
  constexpr double kShortSilence = 0.06;
  const double elapsed = std::chrono::duration<double>(Clock::now() - last_look_).count();
  if (elapsed < kLookEveryMilliseconds / 2000.0) return;
  last_look_ = Clock::now();
  log_.keep_tail(kMostLog);

  const bool has_job = record_->job_process > 0;
  const double computed = processor_seconds(has_job ? record_->job_process : server_->id());
  const Patience patience = record_->in_target || record_->in_oracle
                                ? patience_
                                : Patience{kOutsideTargetSeconds, kOutsideTargetSeconds};
  const bool stepped = std::exchange(heartbeat_, record_->log.heartbeat) != record_->log.heartbeat;
  // A virtual machine that was suspended may charge that time to whatever was running.
  if (stepped || elapsed > kLongestGapSeconds) computed_at_heartbeat_ = computed;
  const double look = std::min(elapsed, kLongestLook);
  if (!stepped && (idle_seconds_ < kShortSilence || is_asleep(look))) idle_seconds_ += look;
  if (stepped || computed - computed_before_idling_ > kIdleShare * patience.blocked_seconds) {
    computed_before_idling_ = computed;
    idle_seconds_ = stopped_seconds_ = 0;
  }
  const Hang hang = idle_seconds_ > patience.blocked_seconds ? Hang::Blocked
                    : computed - computed_at_heartbeat_ > patience.computing_seconds
                        ? Hang::Computing
                        : Hang::None;
  if (hang != Hang::None && std::exchange(hang_, hang) == Hang::None && has_test()) {
    // The sanitizer then prints where it is, for which it has as long again.
    kill_job(SIGABRT);
    computed_at_heartbeat_ = computed;
    idle_seconds_ = 0;
  } else if (hang != Hang::None) {
    kill_job();
  }
  if (record_->request.job.view().empty()) {
    if (interrupted()) throw Interrupted();
    if (hang_ != Hang::None) throw NoVerdict("the target hangs before main()");
  }
}

void Worker::attend(std::span<Worker* const> workers) {
  std::vector<pollfd> controls;
  controls.reserve(workers.size());
  for (const Worker* worker : workers) controls.push_back({worker->control_->number(), POLLIN, 0});
  poll(controls.data(), controls.size(), kLookEveryMilliseconds);
  for (std::size_t i = 0; i < workers.size(); ++i) {
    if (controls[i].revents != 0) workers[i]->receive();
    if (workers[i]->state_ == State::Running) workers[i]->watch();
  }
}

}  // namespace refrace
