// The time to a complete verdict: Relacy's full search, beside `refrace explore --complete`.
#include <fmt/format.h>

#include "sheet.hpp"
#include "subprocess.hpp"
#include "text/layout.hpp"

namespace refrace::ratios {
namespace {

using Words = std::vector<std::string>;

// Each thread starts with one handle to one object, a weak one if its first letter is u. c is
// clone, d drop, w downgrade, u upgrade and drop the result, and x drop the weak handle.
std::string program_of(const Words& words) {
  std::string setup = "refrace 2\nsetup:\n  s1_0 = make\n";
  std::string threads;
  for (std::size_t thread = 1; thread <= words.size(); ++thread) {
    const std::string& letters = words[thread - 1];
    const auto strong = [&](int number) { return fmt::format("s{}_{}", thread, number); };
    const std::string weak = fmt::format("w{}", thread);
    if (thread != 1) {
      setup += letters[0] == 'u' ? "  " + weak + " = downgrade s1_0\n"
                                 : "  " + strong(0) + " = clone s1_0\n";
    }
    threads += fmt::format("thread {}:\n", thread);
    int newest = 0;
    for (const char letter : letters) {
      if (letter == 'c') threads += fmt::format("  {} = clone {}\n", strong(++newest), strong(0));
      if (letter == 'd') threads += fmt::format("  drop {}\n", strong(newest--));
      if (letter == 'w') threads += fmt::format("  {} = downgrade {}\n", weak, strong(0));
      if (letter == 'u')
        threads += fmt::format("  u{0} = upgrade {1}\n  drop u{0}\n", thread, weak);
      if (letter == 'x') threads += fmt::format("  drop {}\n", weak);
    }
  }
  return setup + threads;
}

void compare(Sheet& sheet, const Words& words) {
  const std::string name = fmt::format("{}", fmt::join(words, ", "));
  const fs::path file = installation() / "bench/complete.ops";
  write_file(file, program_of(words));
  Launch relacy{.arguments = words};
  relacy.arguments.insert(relacy.arguments.begin(), REFRACE_RELACY_SEARCH);
  const double before_relacy = children_seconds();
  const std::uint64_t schedules = std::stoull(output_of(relacy));
  const double theirs = children_seconds() - before_relacy;
  sheet.figures.push_back({name + ": Relacy's schedules", with_commas(schedules)});
  for (const auto& [label, target] :
       {std::pair<std::string, std::string>{"std::shared_ptr", "std-shared-ptr"},
        {"the same protocol", kHere / "ported_protocol.cpp"}}) {
    const auto explore = [&] {
      return ask_refrace({"explore", file, "--complete", "--target", target, "--out",
                          installation() / "bench/findings"});
    };
    explore();  // may have to compile
    const double before = children_seconds();
    const std::uint64_t executions = explore().at("executions");
    sheet.ratios.push_back({fmt::format("{}: Relacy / {}", name, label), theirs,
                            children_seconds() - before, "s", Bound::AtLeast, 10});
    sheet.figures.push_back(
        {fmt::format("{}: executions of {}", name, label), with_commas(executions)});
  }
}

}  // namespace

void measure_proof(Sheet& sheet) {
  compare(sheet, {"cdd", "ux", "ux"});
  compare(sheet, {"ccddd", "wduuux"});
}

}  // namespace refrace::ratios
