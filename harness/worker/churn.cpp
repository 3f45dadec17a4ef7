#include "worker/churn.hpp"

#include <algorithm>

#include "program/calls.hpp"
#include "program/limits.hpp"

namespace refrace {
namespace {

// In these, `@` stands for the number of the thread.
struct Lines {
  std::array<std::string_view, 2> needs;
  std::string_view text;
};

constexpr std::array<Lines, 3> kOnce = {{
    {{"clone", "drop"}, "a@ = make\nb@ = clone a@\ndrop b@\ndrop a@\n"},
    {{"downgrade", "upgrade"}, "a@ = make\nw@ = downgrade a@\nb@ = upgrade w@\ndrop w@\n"},
    {{"store_weak", "load_weak"}, "a@ = make\nstore_weak wslot a@\nb@ = load_weak wslot\n"},
}};
// The last owner of one object is a handle, and that of the other a slot.
constexpr std::array<Lines, 2> kEachLap = {{
    {{"make", "make"}, "a@ = make\ndrop a@\n"},
    {{"give", "load"}, "a@ = make\ngive slot a@\nb@ = load slot\ndrop b@\n"},
}};

std::string allowed_lines(std::span<const Lines> choices, const OpSet& allowed) {
  const auto is_allowed = [&](std::string_view name) { return allowed[ops_named(name).at(0)]; };
  std::string text;
  for (const Lines& lines : choices) {
    if (std::ranges::all_of(lines.needs, is_allowed)) text += lines.text;
  }
  return text;
}

std::uint32_t count_lines(std::string_view text) { return std::ranges::count(text, '\n'); }

// One call of each operation that may change a container, those that add something first.
Block lap_of_calls(const OpSet& allowed) {
  Block lap;
  for (const bool adds : {true, false}) {
    for (std::size_t code = 0; code < op_count(); ++code) {
      const Declaration* declared = op_info(code).declaration;
      Op op{.code = static_cast<OpCode>(code)};
      if (!allowed[code] || declared == nullptr || times_argument(op) == nullptr ||
          declared->involves_pointers() || !declared->habits.changes || declared->habits.waits ||
          declared->takes_fresh_values() != adds) {
        continue;
      }
      *times_argument(op) = 1;
      lap.push_back(op);
    }
  }
  return lap;
}

void append_laps(Block& block, const Block& lap, std::uint32_t laps) {
  block.insert(block.end(), lap.begin(), lap.end());
  for (Op op : lap) {
    *times_argument(op) = op.code == lap[0].code ? laps : kInTurn;
    block.push_back(op);
  }
}

}  // namespace

Churn::Churn(std::uint32_t threads, std::uint32_t laps, const OpSet& allowed) {
  const std::string once = allowed_lines(kOnce, allowed);
  const std::string lap = allowed_lines(kEachLap, allowed);
  const Block calls = lap_of_calls(allowed);
  const std::uint32_t room = kMaxOps / (threads + 1) - count_lines(once) - 1;
  this->laps = std::min<std::size_t>(
      laps, room / std::max<std::size_t>(1, count_lines(lap) + 2 * calls.size()));
  std::string block = once;
  for (std::uint32_t done = 0; done < this->laps; ++done) block += lap;

  text = "refrace " + std::to_string(kOpsFormatVersion) + "\n";
  for (std::uint32_t thread = 0; thread <= threads; ++thread) {
    const std::string number = std::to_string(thread);
    text += thread == 0 ? "setup:\n" : "thread " + number + ":\n";
    for (const char letter : block) text += letter == '@' ? number : std::string(1, letter);
  }
  file = parse_ops(text);
  for (const Block& ops : file.program.blocks) {
    objects += std::ranges::count_if(ops, [](const Op& op) { return op.info().creates_object; });
  }
  if (!calls.empty()) {
    for (Block& ops : file.program.blocks) append_laps(ops, calls, std::max(this->laps, 1U));
    put_calls_in_order(file.program);
    text = print_ops(file);
  }
  // A run with no object still counts, or a wait for so many would never end.
  objects = std::max(objects, (threads + 1) * std::max(this->laps, 1U));
  // All threads are in the library at once, so each takes over the record of one that has exited.
  const auto first_lap_done =
      static_cast<std::uint16_t>(lap.empty() ? calls.size() : count_lines(once + lap) - 1);
  for (ThreadId thread = 1; thread < static_cast<ThreadId>(threads); ++thread) {
    file.schedule.push_back({{thread, first_lap_done, 0}, Decision::Kind::Run, thread + 1U});
  }
}

}  // namespace refrace
