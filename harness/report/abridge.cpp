#include "report/abridge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "text/layout.hpp"

namespace refrace {
namespace {

std::string without_digits(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isdigit(c) != 0; });
  return text;
}

bool are_alike(const Moment& a, const Moment& b) {
  return a.kind == b.kind && a.thread == b.thread && a.depth == b.depth && a.place == b.place &&
         without_digits(a.text) == without_digits(b.text);
}

// How often the first `size` come in a row.
std::size_t rounds_of(std::span<const Moment> moments, std::size_t size) {
  std::size_t alike = size;
  while (alike < moments.size() && are_alike(moments[alike], moments[alike - size])) ++alike;
  return alike / size;
}

// The trace has folded the loops within one operation. These span several, or several objects.
std::vector<Moment> folded(std::span<const Moment> rest) {
  constexpr std::size_t kLongestRound = 16;
  constexpr std::size_t kFewestRounds = 5;
  std::vector<Moment> moments;
  while (!rest.empty()) {
    std::size_t size = 1;
    while (size <= kLongestRound && rounds_of(rest, size) < kFewestRounds) ++size;
    if (size > kLongestRound) {
      moments.push_back(rest.front());
      rest = rest.subspan(1);
      continue;
    }
    const std::size_t rounds = rounds_of(rest, size);
    moments.insert(moments.end(), rest.begin(), rest.begin() + std::ptrdiff_t(size));
    moments.push_back({Moment::Kind::Remark, rest[0].thread, rest[0].depth,
                       fmt::format("... and the like {} more times", with_commas(rounds - 2)), ""});
    rest = rest.subspan((rounds - 1) * size);
  }
  return moments;
}

}  // namespace

std::vector<bool> private_accesses(const Finding& finding, std::span<const FailingStep> failing) {
  const std::vector<TracedAccess>& accesses = finding.observed.accesses;
  std::map<const volatile void*, std::set<ThreadId>> users;
  std::set<ThreadId> threads;
  for (const auto& [entry, lines] : accesses) {
    users[entry.access.address].insert(entry.thread);
    if (!entry.in_own_memory) threads.insert(entry.thread);
  }
  const auto has_part_in_failure = [&](const volatile void* address) {
    return (!finding.stacks.empty() && finding.stacks[0].memory.contains(address)) ||
           std::ranges::any_of(failing, [&](const FailingStep& step) {
             return step.is == FailingStep::Is::Access && step.access &&
                    accesses[*step.access].entry.access.address == address;
           });
  };
  std::vector<bool> is_private;
  for (const auto& [entry, lines] : accesses) {
    const volatile void* const address = entry.access.address;
    // Where one thread does everything, its counts are all that there is to show.
    is_private.push_back(address != nullptr && users[address].size() == 1 &&
                         (threads.size() > 1 || entry.in_own_memory) &&
                         entry.access.act != Act::Wait && !has_part_in_failure(address));
  }
  return is_private;
}

std::vector<Moment> abridged(const std::vector<Moment>& moments) {
  constexpr std::size_t kHead = 40;
  constexpr std::size_t kTail = 80;
  constexpr std::size_t kBeforeFailure = 20;
  const std::vector<Moment> all = folded(moments);
  const auto is_kept = [&](std::size_t i) {
    const auto ahead = std::span(all).subspan(i, std::min(kBeforeFailure, all.size() - i));
    return i < kHead || all.size() - i <= kTail ||
           std::ranges::count(ahead, Moment::Kind::Failure, &Moment::kind) != 0;
  };
  std::vector<Moment> kept;
  for (std::size_t i = 0; i < all.size();) {
    std::size_t skipped = 0;
    while (!is_kept(i + skipped)) ++skipped;
    if (skipped > 1) {
      kept.push_back({.kind = Moment::Kind::Gap,
                      .text = fmt::format("... {} lines ...", with_commas(skipped))});
      i += skipped;
    }
    kept.push_back(all[i++]);
  }
  return kept;
}

}  // namespace refrace
