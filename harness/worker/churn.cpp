#include "worker/churn.hpp"

#include <algorithm>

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

}  // namespace

Churn::Churn(std::uint32_t threads, std::uint32_t laps, const OpSet& allowed) {
  const std::string once = allowed_lines(kOnce, allowed);
  const std::string lap = allowed_lines(kEachLap, allowed);
  const std::uint32_t room = kMaxOps / (threads + 1) - count_lines(once) - 1;
  this->laps = std::min(laps, room / std::max(1U, count_lines(lap)));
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
  // All threads are in the library at once, so each takes over the record of one that has exited.
  const auto first_lap_done = static_cast<std::uint16_t>(count_lines(once + lap) - 1);
  for (ThreadId thread = 1; thread < static_cast<ThreadId>(threads); ++thread) {
    file.schedule.push_back({{thread, first_lap_done, 0}, Decision::Kind::Run, thread + 1U});
  }
}

}  // namespace refrace
