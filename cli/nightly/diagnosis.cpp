#include "cli/nightly/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/search/triage.hpp"
#include "cli/workers/examine.hpp"

namespace refrace {
namespace {

using Harm = Cause::Harm;

bool is_early_death(const Finding& finding) {
  if (finding.kind == FindingKind::DataRace) {
    return std::ranges::any_of(finding.stacks, frees_memory) ||
           std::ranges::any_of(finding.stacks, touches_payload);
  }
  return finding.kind == FindingKind::UseAfterFree || finding.kind == FindingKind::DoubleFree;
}

// The race profile lets freed memory be read, and anything may come of that.
bool comes_of_freed_memory(const Finding& finding, BuiltTarget& built) {
  if (finding.kind == FindingKind::DataRace || finding.hung || !finding.confirmed ||
      profile_named(finding.observed.file.profile) != Profile::Race ||
      !built.allows(Profile::Memory)) {
    return false;
  }
  const std::optional<Finding> there = replay(built, finding.observed.file, Profile::Memory);
  return there && is_early_death(*there);
}

Harm harm_of(const Finding& finding, BuiltTarget& built) {
  if (is_early_death(finding) || comes_of_freed_memory(finding, built)) return Harm::EarlyDeath;
  switch (finding.kind) {
    case FindingKind::Leak:
      return Harm::Leak;
    case FindingKind::WrongResult:
      return Harm::WrongResult;
    case FindingKind::DataRace:
      return Harm::Race;
    case FindingKind::Deadlock:
    case FindingKind::Livelock:
    case FindingKind::NotLockFree:
      return Harm::Hang;
    default:
      return Harm::Other;
  }
}

void add_program(Cause& cause, const Program& program) {
  constexpr std::uint32_t kFew = 4;
  for (const Block& block : program.blocks) {
    for (const Op& op : block) {
      for (const std::string_view part : capabilities_of(op.info())) {
        cause.parts.emplace(part);
        cause.operations.emplace(op.info().name);
      }
      for (std::size_t i = 0; i < op.info().operands.size(); ++i) {
        const Role role = op.info().operands[i].role;
        if (role == Role::Count && op.arguments[i] > kFew) cause.parts.insert("bulk");
        cause.has_script |= role == Role::Script && op.arguments[i] != 0;
      }
    }
  }
}

// Whether another thread acted next, while this one could have gone on with its operation.
bool opens_window(const Observed& observed, std::size_t index) {
  const TraceEntry& last = observed.accesses[index].entry;
  const Act act = last.access.act;
  if (last.thread == 0 || last.repeats != 0 || act == Act::Wait || act == Act::FailedLock) {
    return false;
  }
  const bool is_last = index + 1 == observed.accesses.size();
  const std::size_t end = is_last ? observed.events.size()
                                  : std::min<std::size_t>(observed.accesses[index + 1].entry.clock,
                                                          observed.events.size());
  for (std::size_t at = last.clock; at < end; ++at) {
    const Event& event = observed.events[at];
    if (event.thread != last.thread) return true;
    if (event.kind == Event::Kind::End) return false;
  }
  return !is_last && observed.accesses[index + 1].entry.thread != last.thread;
}

// Whether the thread's next access is in the same call of the same function.
bool goes_on_in_place(const Observed& observed, std::size_t index) {
  const TracedAccess& last = observed.accesses[index];
  const auto later = std::span(observed.accesses).subspan(index + 1);
  const auto next = std::ranges::find(later, last.entry.thread,
                                      [](const TracedAccess& each) { return each.entry.thread; });
  if (next == later.end()) return false;
  const std::vector<SourceLine> before = target_lines(last.lines);
  const std::vector<SourceLine> after = target_lines(next->lines);
  return !after.empty() && before[0].function == after[0].function &&
         std::ranges::equal(std::span(before).subspan(1), std::span(after).subspan(1), {},
                            print_place, print_place);
}

void add_windows(Cause& cause, const Observed& observed, ThreadId thread, bool is_earliest) {
  for (std::size_t i = 0; i < observed.accesses.size(); ++i) {
    if (observed.accesses[i].entry.thread != thread || !opens_window(observed, i)) continue;
    std::vector<SourceLine> lines = target_lines(observed.accesses[i].lines);
    if (lines.empty()) continue;
    std::string window = print_place(lines[0]);
    // Then it is that function's, whoever calls it.
    if (is_earliest && goes_on_in_place(observed, i)) cause.clues.insert("a window at " + window);
    // The first line may be that of a lock or a counter which many functions use.
    if (lines.size() > 1 && !lines[1].file.ends_with("refrace/handle.hpp")) {
      window += Cause::kCalledFrom + print_place(lines[1]);
    }
    cause.windows.insert(std::move(window));
    cause.functions.insert(lines[0].function);
  }
}

std::optional<SourceSite> site_of(const Access& access, const std::vector<SourceLine>& lines) {
  if (!is_atomic(access.act) && access.act != Act::Fence) return std::nullopt;
  const Use use = access.act == Act::Fence   ? Use::Fence
                  : only_reads(access.act)   ? Use::Load
                  : access.act == Act::Store ? Use::Store
                                             : Use::Update;
  return site_at(lines, use, access.order);
}

class Experiments {
 public:
  Experiments(const Finding& finding, BuiltTarget& built)
      : finding_(finding),
        file_(finding.observed.file),
        built_(built),
        profile_(profile_named(file_.profile)) {}

  // A window may be several steps wide, and each finding falls in it anywhere. All slide back to
  // its first step. One that slides out of its operation only put the operations in order.
  void find_windows(Cause& cause) const {
    for (std::size_t i = 0; i < file_.schedule.size(); ++i) {
      const Position at = file_.schedule[i].at;
      if (!file_.schedule[i].switches() || at.step == 0 || at.op == Position::kEnd) continue;
      const OpsFile earliest = slid_back(i);
      if (earliest.schedule[i].at.step == 0) continue;
      const std::size_t before = cause.windows.size();
      const bool has_slid = earliest.schedule != file_.schedule;
      add_windows(cause, finding_.observed, at.thread, !has_slid);
      if (const auto there = has_slid ? replay(built_, earliest, profile_) : std::nullopt) {
        add_windows(cause, there->observed, at.thread, true);
      }
      if (cause.windows.size() == before) continue;
      for (const Call& call : finding_.observed.calls) {
        if (call.thread == at.thread && call.index == at.op) {
          cause.interrupted.emplace(op_info(call.code).name);
        }
      }
    }
  }

  void find_orders(Cause& cause) const {
    constexpr std::size_t kMostTried = 24;
    const auto add = [&](const SourceSite& site, const std::string& function) {
      cause.orders.insert(fmt::format("{}:{}", site.file, site.line));
      cause.functions.insert(function);
    };
    std::map<SourceSite, std::string> sites;  // with their functions
    for (const auto& [entry, lines] : finding_.observed.accesses) {
      const std::optional<SourceSite> site = site_of(entry.access, lines);
      if (entry.thread == 0 || !site) continue;
      const std::string function = target_lines(lines).at(0).function;
      if (entry.access.age != 0) add(*site, function);
      // The race in a window is hidden by a stronger increment, which many windows lead to.
      const bool may_tell = site->order != Order::Relaxed || cause.windows.empty();
      if (site->order != Order::SeqCst && may_tell && sites.size() < kMostTried) {
        sites.emplace(*site, function);
      }
    }
    if (sites.empty()) return;
    AtomicSites changes;
    const std::unique_ptr<Worker> worker = built_.new_worker(profile_);
    for (const auto& [site, function] : sites) {
      changes.weaken(Weakening{site, Order::SeqCst});
      worker->consult(changes);
      if (!fails(*worker, file_)) add(site, function);
    }
  }

 private:
  OpsFile slid_back(std::size_t decision) const {
    constexpr int kMostSteps = 16;
    OpsFile file = file_;
    std::uint32_t& step = file.schedule[decision].at.step;
    for (int tries = 0; tries < kMostSteps && step > 0; ++tries) {
      --step;
      if (fails(built_.replay_worker(profile_), file)) continue;
      ++step;
      break;
    }
    return file;
  }

  bool fails(Worker& worker, const OpsFile& file) const {
    // TSan may have evicted the earlier access of a race.
    JobRequest request{.brief_leak_check = finding_.kind == FindingKind::Leak,
                       .guided_runs = profile_ == Profile::Race ? 16U : 2U};
    request.job.assign("replay");
    worker.run(request, print_ops(file));
    const std::optional<Finding> found = examine(worker);
    // A race that needs no window would be there at every step.
    return found && (found->kind != FindingKind::DataRace || found->kind == finding_.kind);
  }

  const Finding& finding_;
  const OpsFile& file_;
  BuiltTarget& built_;
  Profile profile_;
};

void add_clues(Cause& cause, const Finding& finding) {
  const std::string parts = fmt::format("{}", fmt::join(cause.parts, ", "));
  if (cause.harm == Harm::Hang) {
    cause.clues.insert("a hang, with: " + parts);
  } else if (cause.harm == Harm::Race && cause.orders.empty()) {
    for (const Stack& stack : finding.stacks) {
      const std::vector<SourceLine> lines = target_lines(stack.lines);
      if (!lines.empty()) cause.clues.insert("a race at " + print_place(lines[0]));
    }
  }
}

}  // namespace

std::set<std::string_view> capabilities_of(const OpInfo& info) {
  std::set<std::string_view> types;
  for (const Operand& operand : info.operands) {
    if (operand.is_variable()) types.insert(kind_info(operand.kind).adapter_type);
  }
  types.erase("");
  types.erase("Strong");
  return types.empty() ? std::set(info.needs.begin(), info.needs.end()) : types;
}

Cause diagnose(const Finding& finding, BuiltTarget& built) {
  Cause cause{.harm = harm_of(finding, built), .is_known = finding.confirmed};
  if (!cause.is_known) return cause;
  const OpsFile& file = finding.observed.file;
  add_program(cause, file.program);
  // Each replay of a hang would take seconds.
  if (!finding.hung) {
    const Experiments experiments(finding, built);
    const bool is_stale =
        std::ranges::count(file.schedule, Decision::Kind::Stale, &Decision::kind) != 0;
    // A stale load is the mistake, and the switches only lead up to it.
    if (!is_stale) experiments.find_windows(cause);
    if (is_stale || finding.kind == FindingKind::DataRace) experiments.find_orders(cause);
  }
  add_clues(cause, finding);
  return cause;
}

}  // namespace refrace
