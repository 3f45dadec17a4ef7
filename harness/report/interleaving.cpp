#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "exec/family.hpp"
#include "report/abridge.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

constexpr std::string_view kActs[] = {"load",
                                      "failed cas",
                                      "store",
                                      "exchange",
                                      "fetch_add",
                                      "fetch_sub",
                                      "fetch_and",
                                      "fetch_or",
                                      "fetch_xor",
                                      "fetch_nand",
                                      "update",
                                      "cas",
                                      "fence",
                                      "lock",
                                      "failed lock",
                                      "unlock",
                                      "wait on",
                                      "wake",
                                      "yield",
                                      "once",
                                      "suspended here",
                                      "a weak cas fails spuriously",
                                      "read the clock",
                                      "the clock leaps",
                                      "times out early",
                                      "wakes spuriously",
                                      "poll",
                                      "send to",
                                      "receive from",
                                      "pass the barrier",
                                      "send a signal",
                                      "a signal handler starts",
                                      "operator new throws bad_alloc",
                                      "start",
                                      "join",
                                      "read",
                                      "write"};
static_assert(std::size(kActs) == static_cast<std::size_t>(Act::Write) + 1);

// Short names, in order of appearance, in place of addresses: L1 for a location, p1 for a pointer.
class Names {
 public:
  std::string location(const volatile void* address) {
    return name(locations_, "L", reinterpret_cast<std::uintptr_t>(address));
  }

  std::string value(Word128 bits, std::size_t size) {
    if (size < sizeof(Word128)) return word(static_cast<std::uint64_t>(bits), size);
    const std::string low = word(static_cast<std::uint64_t>(bits), 8);
    return fmt::format("({}, {})", low, word(static_cast<std::uint64_t>(bits >> 64), 8));
  }

 private:
  using Table = std::map<std::uint64_t, std::size_t>;

  static std::string name(Table& table, std::string_view letter, std::uint64_t key) {
    return fmt::format("{}{}", letter, table.emplace(key, table.size() + 1).first->second);
  }

  // A pointer often shares its word with flags below it and a count above.
  std::string word(std::uint64_t bits, std::size_t size) {
    constexpr std::uint64_t kAddressBits = (std::uint64_t{1} << 48) - 1;
    constexpr std::uint64_t kLowestAddress = 0x5000'0000'0000;
    constexpr std::uint64_t kHighestAddress = 0x8000'0000'0000;
    constexpr std::int64_t kSmall = 100'000;
    const std::uint64_t address = bits & kAddressBits & ~std::uint64_t{7};
    if (address >= kLowestAddress && address < kHighestAddress) {
      std::string text = name(pointers_, "p", address);
      if (const auto rest = bits - address; rest != 0) {
        text += rest < 8 ? fmt::format("+{}", rest) : fmt::format("+{:#x}", rest);
      }
      return text;
    }
    const int unused = 64 - 8 * static_cast<int>(size);
    const auto as_signed = static_cast<std::int64_t>(bits << unused) >> unused;
    if (bits < kSmall) return std::to_string(bits);
    return as_signed < 0 && as_signed > -kSmall ? std::to_string(as_signed)
                                                : fmt::format("{:#x}", bits);
  }

  Table locations_, pointers_;
};

class Timeline {
 public:
  Timeline(const Finding& finding, std::vector<std::string>& lanes)
      : observed_(finding.observed),
        lanes_(lanes),
        failing_(failing_steps(finding)),
        private_(private_accesses(finding, failing_)) {}

  std::vector<Moment> moments() && {
    observed_.is_test() ? tell_test() : tell_program();
    for (const FailingStep& step : failing_) {
      if (step.is == FailingStep::Is::Last) add_failure(step, step.text);
    }
    return std::move(moments_);
  }

 private:
  using enum Moment::Kind;

  // From its first thread on, and without what GoogleTest and the like do for themselves.
  void tell_test() {
    bool has_threads = false;
    for (std::size_t access = 0; access < observed_.accesses.size(); ++access) {
      const auto& [entry, lines] = observed_.accesses[access];
      has_threads |= entry.access.act == Act::Spawn;
      if (failing_at(FailingStep::Is::Access, access) != nullptr ||
          (has_threads && (entry.access.address != nullptr || !shown_lines(lines).empty()))) {
        tell_access(access);
      }
    }
  }

  void tell_program() {
    const std::size_t start = first_event_told();
    const auto& accesses = observed_.accesses;
    std::size_t access = 0;
    while (access < accesses.size() && accesses[access].entry.clock <= start) ++access;
    for (std::size_t event = start, end = end_of_events_told(); event < end; ++event) {
      tell_event(event);
      for (; access < accesses.size() && accesses[access].entry.clock <= event + 1; ++access) {
        tell_access(access);
      }
    }
  }

  std::uint32_t lane_of(const ThreadName& name) {
    if (!name.is_spawned() && name.root != ThreadName::kNoRoot) return name.root;
    const std::string lane = name.is_spawned() ? print_thread(name) : "background";
    const auto found = std::ranges::find(lanes_, lane) - lanes_.begin();
    if (found == std::ssize(lanes_)) lanes_.push_back(lane);
    return FindingView::kFirstNamedLane + found;
  }

  // The table has the set-up already, so it is told again only if the failure may lie in it.
  std::size_t first_event_told() const {
    const auto& events = observed_.events;
    // Other threads make those of its calls that have a role.
    const auto is_of_a_thread = [&](const Event& event) {
      if (event.thread == 0 || event.kind != Event::Kind::Begin) return false;
      return observed_.calls[event.subject].block != kSetup;
    };
    const std::size_t first = std::ranges::find_if(events, is_of_a_thread) - events.begin();
    const bool fails_before = std::ranges::any_of(
        failing_, [&](const FailingStep& step) { return step.event.value_or(first) < first; });
    return first == events.size() || fails_before ? 0 : first;
  }

  // A result is judged when all is over, but what comes after the last call has no part in it.
  std::size_t end_of_events_told() const {
    const auto& events = observed_.events;
    const auto ends_shared = [&](const Event& event) {
      return event.kind == Event::Kind::Begin &&
             observed_.calls[event.subject].code == fixture_op(Fixture::DeleteShared);
    };
    const std::size_t end = std::ranges::find_if(events, ends_shared) - events.begin();
    const auto is_earlier = [&](const FailingStep& step) { return step.event.value_or(end) < end; };
    return std::ranges::any_of(failing_, is_earlier) ? end : events.size();
  }

  const FailingStep* failing_at(FailingStep::Is is, std::size_t index) const {
    const auto found = std::ranges::find_if(failing_, [&](const FailingStep& step) {
      return step.is == is && (is == FailingStep::Is::Event ? step.event : step.access) == index;
    });
    return found == failing_.end() ? nullptr : &*found;
  }

  void add_failure(const FailingStep& step, const std::string& text) {
    add(Failure, step.thread, "FAILS: " + text);
    if (!shown_lines(step.lines).empty()) moments_.back().place = print_own_place(step.lines);
  }

  void add(Moment::Kind kind, ThreadId thread, const std::string& text,
           std::optional<ThreadName> name = {}) {
    // What the harness does of itself, such as `collect`, is worth a line only if something happens
    // in it.
    if (const auto quiet = quiet_.extract(thread)) {
      moments_.push_back({Operation, thread, 0, quiet.mapped(), ""});
    }
    moments_.push_back(
        {kind, lane_of(name.value_or(observed_.name_of(thread))), depth_[thread], text, ""});
  }

  void tell_event(std::size_t index) {
    const Event& event = observed_.events[index];
    const ThreadId thread = event.thread;
    const FailingStep* const failure = failing_at(FailingStep::Is::Event, index);
    if (failure != nullptr) add_failure(*failure, failure->text);
    if (event.kind == Event::Kind::Dying) {
      if (failure == nullptr)
        add(Destructor, thread, "destructor of " + print_object(event.subject));
      ++depth_[thread];
    } else if (event.kind == Event::Kind::Died) {
      depth_[thread] -= depth_[thread] > 0 ? 1 : 0;
    } else if (event.kind == Event::Kind::Begin) {
      begin(observed_.calls[event.subject]);
    } else if (event.kind == Event::Kind::End) {
      if (failure == nullptr) tell_result(observed_.calls[event.subject]);
      quiet_.erase(thread);
      depth_[thread] -= depth_[thread] > 0 ? 1 : 0;
    }
  }

  void begin(const Call& call) {
    const std::string text = print_call(observed_.file.program, call);
    if (op_info(call.code).internal && op_info(call.code).operands.empty()) {
      quiet_[call.thread] = text;
    } else {
      const bool leftover = call.index == Call::kImplicit && op_info(call.code).ends_variable;
      add(Operation, call.thread, text + (leftover ? "  (left over)" : ""));
      began_at_[call.id] = moments_.size();
    }
    ++depth_[call.thread];
  }

  void tell_result(const Call& call) {
    const std::string result = print_result(op_info(call.code), call.result);
    if (!result.empty() && began_at_[call.id] == moments_.size()) {
      moments_.back().text += " => " + result;
    } else if (!result.empty()) {
      add(Operation, call.thread, "=> " + result);
    }
  }

  std::string describe(const Access& access) {
    std::string text(kActs[static_cast<std::size_t>(access.act)]);
    if (!is_atomic(access.act) && access.after != 0) {
      const ThreadName other{static_cast<ThreadId>(access.before),
                             static_cast<std::uint64_t>(access.after)};
      return (access.act == Act::Wait ? "wait for" : text) + " " + print_thread(other);
    }
    if (access.act == Act::Wait && access.address == nullptr && observed_.is_test()) return "sleep";
    if (access.address != nullptr) text += " " + names_.location(access.address);
    if (access.source != Source::Language) {
      text += access.source == Source::Assembly ? " in assembly" : " volatile";
    } else if (is_atomic(access.act) || access.act == Act::Fence) {
      text.append(" ").append(name_of(access.order));
    }
    if (!is_atomic(access.act)) return text;
    if (access.size > sizeof(Word128)) {
      return text +
             fmt::format(": {} bytes{}", access.size, access.age != 0 ? ", an old value" : "");
    }
    text += ": " + names_.value(access.before, access.size);
    if (!only_reads(access.act) || access.after != access.before) {
      text += (only_reads(access.act) ? " ... " : " -> ") + names_.value(access.after, access.size);
    }
    return access.age != 0 ? text + ", an old value" : text;
  }

  void tell_access(std::size_t index) {
    const auto& [entry, lines] = observed_.accesses[index];
    if (!private_[index]) {
      std::string text = describe(entry.access);
      if (entry.repeats != 0) text += fmt::format(" ({} times)", with_commas(entry.repeats + 1));
      if (const FailingStep* const failure = failing_at(FailingStep::Is::Access, index)) {
        add_failure(*failure, text);
      } else {
        add(Step, entry.thread, text, entry.name);
        if (!lines.empty()) moments_.back().place = print_own_place(lines);
      }
    }
    if (entry.omitted != 0)
      add(Remark, entry.thread, fmt::format("... and {} more", with_commas(entry.omitted)),
          entry.name);
  }

  const Observed& observed_;
  std::vector<std::string>& lanes_;
  std::vector<FailingStep> failing_;
  std::vector<bool> private_;  // by access
  std::vector<Moment> moments_;
  Names names_;
  std::map<ThreadId, std::uint32_t> depth_;
  std::map<ThreadId, std::string> quiet_;
  std::map<std::uint32_t, std::size_t> began_at_;  // how many moments there were, by call
};

}  // namespace

std::vector<Moment> interleaving_of(const Finding& finding, std::vector<std::string>& lanes) {
  return abridged(Timeline(finding, lanes).moments());
}

}  // namespace refrace
