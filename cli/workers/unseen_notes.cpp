#include "cli/workers/unseen_notes.hpp"

#include <fmt/format.h>

#include "cli/workers/examine.hpp"
#include "cli/workers/symbolizer.hpp"

namespace refrace {
namespace {

constexpr const char* kHowToAdd =
    "To check it, give its sources after `--`, or build it with `refrace flags`";

bool is_assembly(const CodeRange& range) { return (range.begin & kAssemblyBit) != 0; }

std::string name_of(const Worker& worker, const CodeRange& range) {
  if (!is_assembly(range)) return worker.file_of(range);
  return "the assembly at " +
         place_of(worker, reinterpret_cast<void*>(range.begin & ~kAssemblyBit));
}

std::string note_on(const Worker& worker, const CodeRange& range) {
  const std::string name = name_of(worker, range);
  if (is_assembly(range)) {
    return fmt::format(
        "refrace cannot read {}, so executions that reached it had no race check and no stale "
        "loads. To check it, write it with atomic built-ins for this build",
        name);
  }
  switch (range.sight) {
    case Sight::AtomicsOnly:
      return fmt::format(
          "{} was built with ThreadSanitizer's pass and not refrace's. Its atomics were seen, but "
          "only the `race` profile can check its plain accesses. {}",
          name, kHowToAdd);
    case Sight::Plain:
      return fmt::format(
          "{} is not instrumented, so its own accesses were not checked, and any order that its "
          "plain moves give was not seen. {}",
          name, kHowToAdd);
    default:
      return fmt::format(
          "{} is not instrumented and has atomic instructions, so executions that entered it had "
          "no race check and no stale loads. {}",
          name, kHowToAdd);
  }
}

}  // namespace

std::string place_of(const Worker& worker, const void* pc) {
  const CodeAddress address = address_of_call(worker.record(), pc);
  if (address.module.empty()) return "an unknown line";
  return print_own_place(symbolize({address})[address]);
}

void add_work(Summary& summary, const Worker& worker) {
  const Record& record = worker.record();
  summary.add(name_of(worker.profile()), record.statistics);
  summary.blind_executions += record.unseen.blind_executions;
  for (const CodeRange& range : record.unseen.met()) {
    if (range.last_execution != 0) summary.note(note_on(worker, range));
  }
  if (record.unseen.x86_site != nullptr && summary.x86_place.empty()) {
    summary.x86_place = place_of(worker, record.unseen.x86_site);
  }
}

std::string explain_unseen_hang(const Worker& worker) {
  const Record& record = worker.record();
  const std::size_t entered = record.unseen.last_entered[record.log.running];
  if (entered == 0) return "";
  const CodeRange& range = record.unseen.ranges[entered - 1];
  return fmt::format(
      "a thread ran {}, where refrace cannot switch threads, and has stopped making steps. It may "
      "be waiting there for a thread that refrace has stopped. {}",
      name_of(worker, range), is_assembly(range) ? "Use `refrace stress`" : kHowToAdd);
}

}  // namespace refrace
