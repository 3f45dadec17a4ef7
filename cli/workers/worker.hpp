// The driver's end of a worker. It trusts nothing of the other end: a job that stops getting
// anywhere is killed, and what it was doing is read from the shared record.
#pragma once

#include <chrono>
#include <csignal>
#include <memory>
#include <optional>
#include <span>

#include "cli/base/process.hpp"
#include "cli/base/profile.hpp"
#include "cli/workers/atomic_sites.hpp"
#include "protocol/record.hpp"

namespace refrace {

// A longer gap between two of the driver's looks means that it was stopped, or the machine was.
inline constexpr double kLongestGapSeconds = 1;

// How long a job may go without a step before it is taken to hang.
struct Patience {
  // Of its own processor time, so that a busy machine raises no alarm.
  double computing_seconds = 3;
  // Of being asleep. To be stopped, or to wait for a processor, does not count.
  double blocked_seconds = 10;
};

// To run out of it is no finding in a test, so the user need not wait so long.
inline constexpr Patience kPatienceWithTests{.blocked_seconds = 4};

// How far a worker's jobs may let the heap grow to show a leak. Many search at once, so each gets
// little, and one replay with the full room settles what they suspect.
struct LeakRoom {
  bool searches = false;
  // Once a replay has shown that the target rightly keeps much, every job gets the full room.
  std::shared_ptr<const bool> target_keeps_much;
};

// The environment variables that every worker has.
std::map<std::string, std::string> sanitizer_options();

class Worker {
 public:
  enum class State : std::uint8_t { Idle, Running, Paused };
  enum class Hang : std::uint8_t { None, Computing, Blocked };

  // Returns once the worker is idle. Throws NoVerdict if it does not get that far.
  Worker(const fs::path& executable, Profile profile, const std::vector<std::string>& programs = {},
         std::map<std::string, std::string> environment = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  Profile profile() const { return profile_; }
  State state() const { return state_; }
  const Record& record() const { return *record_; }
  bool has_test() const {
    return record_->description.entries.view().find("refrace_test ") != std::string_view::npos;
  }
  // Its process is gone, and attend() has thrown NoVerdict to say so.
  bool is_lost() const { return lost_; }
  // Its job cannot run until someone else lets it.
  bool is_stopped() const { return state_ == State::Running && stopped_seconds_ > 0; }
  // Of the last job.
  Hang hang() const { return hang_; }
  std::string log() const;
  // The library or object of a range of the record's unseen code.
  std::string file_of(const CodeRange& range) const;
  // The last job's failure is no finding. Its `job_end` becomes Restart.
  void excuse() const;

  // From its next job on, it asks `sites` for the order of each atomic, and forgets past answers.
  void consult(AtomicSites& sites);

  void set_leak_room(LeakRoom room) { leak_room_ = std::move(room); }

  // What its next jobs get from given_programs(), in place of those before.
  void give(const std::vector<std::string>& programs);

  void start(const JobRequest& request, std::string_view input = {}, Patience patience = {});
  // The same, and waits for its end.
  void run(const JobRequest& request, std::string_view input, Patience patience = {});
  void resume();
  // The job ends after the execution that it is in.
  void ask_to_stop();
  // The job ends now, as if it had found nothing.
  void abandon();

  // Waits a moment for any of them to change state, and looks after all.
  static void attend(std::span<Worker* const> workers);

 private:
  using Clock = std::chrono::steady_clock;

  void await_idle();
  void send(Signal signal);
  void receive();
  void watch();
  bool is_asleep(double seconds);
  std::int64_t leak_room_for(const JobRequest& request) const;
  void kill_job(int signal = SIGKILL);

  Profile profile_;
  MemoryFile record_file_;
  MemoryFile programs_;
  MemoryFile log_;
  Record* record_ = nullptr;
  std::optional<Descriptor> control_;
  std::optional<Process> server_;
  State state_ = State::Running;
  bool lost_ = false;

  AtomicSites* sites_ = nullptr;
  std::map<std::uintptr_t, std::string> foreign_files_;  // by the start of a range
  LeakRoom leak_room_;
  Patience patience_;
  Hang hang_ = Hang::None;
  std::uint64_t heartbeat_ = 0;
  double computed_at_heartbeat_ = 0;
  double computed_before_idling_ = 0;
  double idle_seconds_ = 0;
  double stopped_seconds_ = 0;
  Clock::time_point last_look_ = Clock::now();
};

}  // namespace refrace
