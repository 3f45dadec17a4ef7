#include "cli/search/options.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <random>

#include "cli/base/errors.hpp"
#include "program/lines.hpp"
#include "program/suggest.hpp"

namespace refrace {
namespace {

constexpr std::uint32_t kMostDefaultJobs = 8;
constexpr auto kAny64 = std::numeric_limits<std::uint64_t>::max();

std::string print_default_time(double seconds) {
  return seconds >= 3600 ? fmt::format("{}h", seconds / 3600) : fmt::format("{}s", seconds);
}

}  // namespace

std::uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

OpSet SearchOptions::excluded() const {
  OpSet ops = also_excluded;
  for (const std::string& name : without) {
    OpSet named;
    for (std::size_t code = 0; code < op_count(); ++code) {
      const OpInfo& info = op_info(code);
      named[code] = !info.internal && lower_case(info.name) == lower_case(name);
    }
    if (named.none())
      throw UsageError("--without: unknown operation " + shown(name) + suggest_op(name));
    ops |= named;
  }
  return ops;
}

double parse_duration(const std::string& text) {
  constexpr double kLongest = 366 * 24 * 3600;
  static const std::map<std::string, double> kUnits = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const auto unit = kUnits.find(lower_case(end));
  if (error != std::errc() || unit == kUnits.end() || !(amount > 0) ||
      amount * unit->second > kLongest) {
    throw UsageError(shown(text) + " is not a time such as 30, 30s, 10m or 8h");
  }
  return amount * unit->second;
}

std::uint64_t parse_number(const std::string& text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0' || number < least || number > most) {
    throw UsageError(
        most == kAny64
            ? fmt::format("{} is not a whole number of at least {}", shown(text), least)
            : fmt::format("{} is not a whole number from {} to {}", shown(text), least, most));
  }
  return number;
}

Profile parse_profile(const std::string& text) {
  const std::string name = lower_case(text);
  if (name != name_of(profile_named(name))) {
    throw UsageError(shown(text) + " is not `full`, `memory` or `race`");
  }
  return profile_named(name);
}

std::vector<std::string> split_list(const std::string& text) {
  std::vector<std::string> items;
  for (std::size_t start = 0; (start = text.find_first_not_of(", ", start)) != std::string::npos;) {
    items.push_back(lower_case(text.substr(start, text.find_first_of(", ", start) - start)));
    start += items.back().size();
  }
  return items;
}

void declare_profile(OptionSet& options, std::vector<Profile>& profiles) {
  options.value("--profile", "full|memory|race", "Only this profile (default: full)",
                [&](const std::string& text) { profiles = {parse_profile(text)}; });
}

SearchOptions::SearchOptions()
    : seed(std::random_device()() % 1'000'000), jobs(std::min(usable_cores(), kMostDefaultJobs)) {}

void SearchOptions::declare(OptionSet& options) {
  using Text = const std::string&;
  options.value("--time", "TIME",
                "Search for this long: 30, 30s, 10m, 8h (default: " +
                    print_default_time(default_seconds) + ")",
                [this](Text text) { seconds = parse_duration(text); });
  options.value("--executions", "N", "Stop after this many executions",
                [this](Text text) { executions = parse_number(text, 1, kAny64); });
  options.value("--seed", "N", "Seed the search (default: at random)",
                [this](Text text) { seed = parse_number(text, 0, kAny64); });
  options.value("--jobs", "N", fmt::format("Workers at a time (default here: {})", jobs),
                [this](Text text) { jobs = parse_number(text, 1, 256); });
  declare_profile(options, profiles);
  if (has_out) {
    options.value("--out", "DIR", "Where reproducers go (default: refrace-out)", [this](Text text) {
      out = text;
      fs::path existing = fs::absolute(text.empty() ? "." : text);
      while (!fs::exists(existing)) existing = existing.parent_path();
      if (!fs::is_directory(existing)) throw UsageError(existing.string() + " is not a folder");
    });
  }
  options.flag("--json", "Print one JSON object on standard output, and nothing else", json);
  if (generates_programs) {
    options.value("--without", "OP,...", "Never generate these operations", [this](Text text) {
      std::ranges::copy(split_list(text), std::back_inserter(without));
    });
  }
  if (has_adapter) {
    options.value("--require", "CAPABILITY,...",
                  "Fail unless the adapter has these, as in weak,slot",
                  [this](Text text) { required = split_list(text); });
  }
  options.value("--accept", "FILE", "Search past the known findings that this file lists",
                [this](Text text) { accepted = read_accept_list(text); });
  options.flag_off("--no-weak-memory", "Let every load see the newest value",
                   liberties.weak_memory);
  options.flag_off("--no-early-timeouts", "End no wait or sleep while another thread could run",
                   liberties.early_timeouts);
  options.flag_off("--no-spurious-wakeups", "Wake no waiter without a cause",
                   liberties.spurious_wakeups);
}

std::optional<double> SearchOptions::time_limit() const {
  return seconds || executions != 0 ? seconds : default_seconds;
}

}  // namespace refrace
