#include "cli/search/second_opinion.hpp"

#include <algorithm>
#include <regex>

#include "cli/workers/examine.hpp"

namespace refrace {
namespace {

// TSan intercepts libc's functions wherever they are called from. The pass sees some of them, and
// only where it compiled the call.
bool is_seen_only_by_tsan(const Stack& stack) {
  static const std::regex kSeen(
      "operator (new|delete)|alloc|free$|memalign|mem(cpy|move|set|cmp|chr)$|bcmp$|"
      "str(n?len|n?dup|n?(case)?cmp|n?cpy|n?cat|r?chr|str|c?spn|pbrk)$|pthread_|sem_|tsan_atomic|"
      "refrace");
  if (stack.lines.empty()) return false;
  const SourceLine& first = stack.lines[0];
  if (first.line != 0 && first.file.find("compiler-rt/") == std::string::npos) return false;
  const std::vector<SourceLine> callers = target_lines(stack.lines);
  return !std::regex_search(first.function, kSeen) ||
         (!frees_memory(stack) && !callers.empty() && callers[0].line == 0);
}

bool is_large_cache(BuiltTarget& built, const Finding& leak) {
  constexpr std::uint32_t kMoreSchedules = 400;
  if (built.proven_leaks().contains(signature(leak))) return false;
  // The build with ASan has the most room.
  const Profile found_in = profile_named(leak.observed.file.profile);
  Worker& worker = built.replay_worker(
      found_in == Profile::Race && built.builds(Profile::Memory) ? Profile::Memory : found_in);
  JobRequest request{.guided_runs = 2, .random_runs = kMoreSchedules, .seeks_leak = true};
  request.job.assign("replay");
  worker.run(request, print_ops(leak.observed.file));
  if (examine(worker)) {
    built.proven_leaks().insert(signature(leak));
    return false;
  }
  built.note_that_it_keeps_much();
  return true;
}

}  // namespace

bool is_false_alarm(BuiltTarget& built, const Finding& finding) {
  // The two builds may count steps differently, so more schedules follow the very same one.
  constexpr std::uint32_t kMoreSchedules = 400;
  if (finding.short_of_room) return is_large_cache(built, finding);
  const OpsFile& file = finding.observed.file;
  if (finding.kind != FindingKind::DataRace || profile_named(file.profile) != Profile::Race) {
    return false;
  }
  if (built.false_alarms().contains(signature(finding))) return true;
  if (std::ranges::any_of(finding.stacks, is_seen_only_by_tsan) || !built.builds(Profile::Full) ||
      built.has_stock_instrumentation()) {
    return false;
  }
  JobRequest request{.guided_runs = 2, .random_runs = kMoreSchedules};
  request.job.assign("replay");
  Worker& worker = built.replay_worker(Profile::Full);
  worker.run(request, print_ops(file));
  if (examine(worker)) return false;
  built.false_alarms().insert(signature(finding));
  return true;
}

}  // namespace refrace
