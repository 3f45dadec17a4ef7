// refrace-ratios: measures the runtime and the harness beside their peers. See docs/performance.md.
#include <fmt/format.h>

#include "cli/base/errors.hpp"
#include "sheet.hpp"

namespace refrace::ratios {
namespace {

void measure(const fs::path& out) {
  Sheet sheet;
  fmt::print(stderr, "Timing the runtime and its peers\n");
  measure_runtime(sheet);
  fmt::print(stderr, "Timing the harness\n");
  measure_harness(sheet);
  write_file(out / "ratios.json", as_json(sheet));
  write_file(out / "ratios.md", as_markdown(sheet));
  write_file(out / "ratios.svg", as_chart(sheet));
  fmt::print("{}\nWritten to ratios.json, ratios.md and ratios.svg in {}\n", as_markdown(sheet),
             out.string());
}

// Copies the last run's figures to between the page's two marks, and its chart to beside the page.
void publish(const fs::path& out, const fs::path& page) {
  constexpr std::string_view kBegin = "<!-- make bench-docs writes from here -->\n";
  constexpr std::string_view kEnd = "<!-- to here -->";
  std::string text = read_file(page);
  const std::size_t mark = text.find(kBegin);
  const std::size_t end = text.find(kEnd, mark);
  if (end == std::string::npos) throw UsageError(page.string() + " has lost its marks");
  const std::size_t begin = mark + kBegin.size();
  write_file(page, text.replace(begin, end - begin, "\n" + read_file(out / "ratios.md") + "\n"));
  write_file(fs::path(page).replace_extension(".svg"), read_file(out / "ratios.svg"));
}

}  // namespace
}  // namespace refrace::ratios

int main(int argc, char** argv) {
  using namespace refrace;
  try {
    const fs::path out = installation() / "bench";
    if (argc == 1) {
      ratios::measure(out);
    } else if (argc == 2 && std::string_view(argv[1]) == "--proof") {
      ratios::Sheet sheet{.setting = "by processor time"};
      ratios::measure_proof(sheet);
      fmt::print("{}", as_markdown(sheet));
    } else if (argc == 3 && std::string_view(argv[1]) == "--publish") {
      ratios::publish(out, argv[2]);
    } else {
      throw UsageError("give no argument, to measure; --proof; or --publish docs/performance.md");
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "refrace-ratios: {}\n", error.what());
    return kBadUsage;
  }
}
