#include "worker/lost_objects.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "hooks/process.hpp"
#include "worker/churn.hpp"
#include "worker/job.hpp"
#include "worker/session.hpp"

namespace refrace {
namespace {

// Enough to fill a batch of 1,024, and one of 65,536.
constexpr std::uint64_t kFewReleases = 1500;
constexpr std::uint64_t kManyReleases = 66'000;

}  // namespace

void LostObjects::note_program(const Program& program, std::string_view text) {
  text_ = std::make_shared<const std::string>(text);
  most_threads_ = std::max(most_threads_, program.threads);
}

void LostObjects::note_execution(const Conditions& conditions) {
  constexpr std::size_t kMostSuspects = 65'536;
  constexpr std::uint64_t kBetweenSweeps = 256;
  const Stragglers& stragglers = execution_.stragglers();
  const std::uint64_t executions = record_.statistics.executions;
  if (executions % std::bit_ceil(kBetweenSweeps + suspects_.size() / 4) == 0)
    forget_the_cleared(suspects_);
  while (!suspects_.empty() && stragglers.left_by(suspects_.begin()->first) == 0) {
    suspects_.erase(suspects_.begin());
  }
  if (suspects_.empty()) heap_when_clear_ = live_heap_bytes();
  if (stragglers.left_by(execution_.last_run()) != 0 && suspects_.size() < kMostSuspects) {
    suspects_[execution_.last_run()] = {text_, conditions, record_.log.schedule(), executions};
  }
}

bool LostObjects::is_due() const {
  return !suspects_.empty() &&
         (record_.statistics.executions - suspects_.begin()->second.execution >= patience_ ||
          live_heap_bytes() - heap_when_clear_ > record_.request.leak_room / 4);
}

void LostObjects::forget_the_cleared(Suspects& suspects) const {
  std::erase_if(suspects, [&](const auto& suspect) {
    return execution_.stragglers().left_by(suspect.first) == 0;
  });
}

bool LostObjects::follow_up() {
  Suspects suspects = std::exchange(suspects_, {});
  const auto all_died = [&] {
    forget_the_cleared(suspects);
    return suspects.empty();
  };
  if (all_died()) return false;
  const std::int64_t heap_before = live_heap_bytes();
  give_chances({kFewReleases, heap_before + record_.request.leak_room / 4}, all_died);
  patience_ *= 2;
  forget_those_freed_at_shutdown({&suspects});
  if (all_died()) return true;
  // A try may move the library on, and so leave the few that are lost.
  constexpr int kMostTries = 2;
  std::size_t before = SIZE_MAX;
  for (int tries = 0; tries < kMostTries && !all_died() && suspects.size() < before; ++tries) {
    // What threads leave behind as they exit is the likeliest to be lost.
    const auto exited = std::ranges::find_if(
        suspects, [](const auto& suspect) { return suspect.second.conditions.real_threads; });
    const auto chosen = suspects.extract(exited != suspects.end() ? exited : suspects.begin());
    before = suspects.size();
    try_again(chosen.mapped(), heap_before);
  }
  // That was dear, and in vain.
  patience_ *= 4;
  return true;
}

// The suspect itself proves nothing: its threads may never exit, and its objects may be those that
// a cache holds on to.
void LostObjects::try_again(const Suspect& suspect, std::int64_t heap_before) {
  constexpr std::uint32_t kOnExitingThreads = 8;
  constexpr std::uint32_t kOnLastingThreads = 1024;
  constexpr std::uint32_t kOtherSchedules = 128;
  const std::int64_t room = record_.request.leak_room;
  tried_ = parse_ops(*suspect.text);
  Suspects exiting;
  Suspects lasting;
  repeat(suspect, true, kOnExitingThreads, heap_before + room * 3 / 8, &exiting);
  if (!suspect.conditions.real_threads && !suspect.schedule.empty()) {
    // A new thread may take more steps, to register, and the schedule then misses its moment.
    Suspect shuffled = suspect;
    shuffled.shuffles = true;
    repeat(shuffled, true, kOtherSchedules, heap_before + room * 3 / 8, &exiting);
  }
  if (fibers_available()) {
    repeat(suspect, false, kOnLastingThreads, heap_before + room / 2, &lasting);
  }
  const std::size_t tries_on_lasting = lasting.size();

  // A library may free some objects only when a thread exits. So on threads that last, a run has
  // lost one only if the same run's objects have died at other times.
  const auto lost = [&]() -> const Suspects::value_type* {
    forget_the_cleared(exiting);
    forget_the_cleared(lasting);
    if (!exiting.empty()) return &*exiting.begin();
    return !lasting.empty() && lasting.size() < tries_on_lasting ? &*lasting.begin() : nullptr;
  };
  // The program may have the only operation that moves its objects on.
  const auto more_of_the_same = [&](bool real_threads) {
    repeat(suspect, real_threads, real_threads ? 4 : 32, heap_before + room, nullptr);
  };
  give_chances(
      {kFewReleases, heap_before + room}, [&] { return lost() == nullptr && lasting.empty(); },
      more_of_the_same);
  if (!record_.request.brief_leak_check) {
    give_chances(
        {kManyReleases, heap_before + room}, [&] { return lost() == nullptr; }, more_of_the_same);
  }
  if (lost() != nullptr) forget_those_freed_at_shutdown({&exiting, &lasting});
  if (const auto* found = lost()) {
    record_.fault.out_of_room = live_heap_bytes() > heap_before + room;
    report(found->second, execution_.stragglers().left_by(found->first));
  }
}

void LostObjects::repeat(const Suspect& suspect, bool real_threads, std::uint32_t times,
                         std::int64_t most_heap, Suspects* tries) {
  Conditions conditions = suspect.conditions;
  conditions.real_threads = real_threads;
  session_.switch_to(tried_.program, *suspect.text);
  for (std::uint32_t done = 0; done < times; ++done) {
    if (suspect.shuffles) {
      RandomWalk walk(done);
      session_.run_once(walk, conditions, 0);
    } else {
      Guided guided(suspect.schedule);
      session_.run_once(guided, conditions, 0);
    }
    if (tries != nullptr && execution_.stragglers().left_by(execution_.last_run()) != 0) {
      (*tries)[execution_.last_run()] = {suspect.text, conditions, record_.log.schedule()};
    }
    if (live_heap_bytes() > most_heap) return;
  }
}

void LostObjects::give_chances(Chances chances, const std::function<bool()>& is_settled,
                               const std::function<void(bool)>& between) {
  Churn churn(most_threads_, 1, session_.allowed());
  bool may_grow = true;
  for (std::uint64_t runs = 0, made = 0;
       made < chances.objects && live_heap_bytes() <= chances.most_heap && !is_settled(); ++runs) {
    const bool real_threads = runs % 2 == 1;
    const std::int64_t heap = live_heap_bytes();
    session_.switch_to(churn.file.program, churn.text);
    Guided guided(churn.file.schedule);
    session_.run_once(guided, {.real_threads = real_threads}, 0);
    if (real_threads) made += churn.objects / (most_threads_ + 1);
    // With large objects, one long run could take all the room.
    if (may_grow && live_heap_bytes() - heap < record_.request.leak_room / 32) {
      const std::uint32_t laps = 2 * churn.laps;
      churn = Churn(most_threads_, laps, session_.allowed());
      may_grow = churn.laps == laps;
    }
    if (between) between(real_threads);
  }
}

// In a fork, since the search goes on if they do die. A shutdown that fails has freed nothing.
void LostObjects::forget_those_freed_at_shutdown(std::initializer_list<Suspects*> all) {
  constexpr unsigned kLongestSeconds = 20;
  if (binding::type("Process") == nullptr) return;
  std::vector<std::pair<Suspects*, RunNumber>> runs;
  for (Suspects* suspects : all) {
    forget_the_cleared(*suspects);
    for (const auto& [run, suspect] : *suspects) runs.emplace_back(suspects, run);
  }
  if (runs.empty()) return;
  void* const shared =
      mmap(nullptr, runs.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "a worker could not fork");
  bool* const is_freed = static_cast<bool*>(shared);
  if (child == 0) {
    alarm(kLongestSeconds);
    execution_.shut_down();
    for (std::size_t i = 0; i < runs.size(); ++i) {
      is_freed[i] = execution_.stragglers().left_by(runs[i].second) == 0;
    }
    syscall(SYS_exit_group, 0);
  }
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (is_freed[i]) runs[i].first->erase(runs[i].second);
  }
  munmap(shared, runs.size());
}

void LostObjects::report(const Suspect& suspect, ObjectId object) {
  // Once more, for the report to show.
  repeat(suspect, suspect.conditions.real_threads, 1, 0, nullptr);
  end_job(record_, {FindingKind::Leak,
                    "{object} was never destroyed, though all its owners are gone and the library "
                    "has since had every chance to free it",
                    std::nullopt, object});
}

}  // namespace refrace
