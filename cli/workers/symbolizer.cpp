#include "cli/workers/symbolizer.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/base/process.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

using Known = std::map<CodeAddress, std::vector<SourceLine>>;

void look_up(const std::string& module, const std::set<std::uint64_t>& offsets, Known& known) {
  Launch launch{
      {toolchain::kSymbolizer, "--output-style=JSON", "--no-debuginfod", "--obj=" + module}};
  for (const std::uint64_t offset : offsets) {
    launch.arguments.push_back(fmt::format("{:#x}", offset));
    known[{module, offset}] = {{.file = module}};
  }
  // Whether libc has debug information differs by machine, and its lines say nothing of the target.
  if (fs::path(module).filename().string().starts_with("libc.so")) return;
  const auto answers = nlohmann::json::parse(run_process(launch).out, nullptr, false);
  if (!answers.is_array()) return;
  for (const auto& answer : answers) {
    if (!answer.contains("Symbol") || answer["Symbol"].empty()) continue;
    auto& lines = known[{module, std::stoull(answer["Address"].get<std::string>(), nullptr, 16)}];
    lines.clear();
    for (const auto& symbol : answer["Symbol"]) {
      const std::uint32_t line = symbol["Line"];
      // Without debug information, a file's name is only the symbol table's guess.
      const bool has_source = symbol["FileName"].get<std::string>().starts_with('/') || line != 0;
      lines.push_back(
          {symbol["FunctionName"], has_source ? std::string(symbol["FileName"]) : module, line});
    }
  }
}

}  // namespace

Known symbolize(const std::vector<CodeAddress>& addresses) {
  // A search that keeps going meets the same few places again and again.
  static Known known;
  std::map<std::string, std::set<std::uint64_t>> wanted;
  for (const CodeAddress& address : addresses) {
    if (!known.contains(address)) wanted[address.module].insert(address.offset);
  }
  for (const auto& [module, offsets] : wanted) look_up(module, offsets, known);
  Known found;
  for (const CodeAddress& address : addresses) found[address] = known[address];
  return found;
}

}  // namespace refrace
