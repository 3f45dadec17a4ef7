#include "fault.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/base/files.hpp"

namespace refrace::score {

bool Fault::expects(const std::string& kind) const {
  return std::ranges::find(kinds, kind) != kinds.end();
}

std::string Fault::twin() const {
  if (replacement) return replacement->target + "-twin";
  return (container.empty() ? name : container) + "-twin";
}

std::uint64_t Fault::bound() const {
  constexpr std::uint64_t kMedians = 20;
  // A small median is mostly luck.
  constexpr std::uint64_t kLeastToSearch = 2500;
  // Given programs take turns, so the median depends on where the right one stands among them.
  constexpr std::uint64_t kLeastForPrograms = 6000;
  return std::max(kMedians * median, programs.empty() ? kLeastToSearch : kLeastForPrograms);
}

std::vector<Fault> load_faults(const fs::path& root) {
  std::vector<Fault> faults;
  for (const std::string list : {"adapters", "containers", "runtime", "deep"}) {
    const fs::path manifest = root / "targets/faults" / (list + ".json");
    // The sources of an earlier revision have fewer lists.
    if (list != "adapters" && !fs::exists(manifest)) continue;
    for (const auto& entry : nlohmann::json::parse(read_file(manifest))) {
      Fault fault{.name = entry.at("name"),
                  .fault_class = entry.at("class"),
                  .design = entry.at("design"),
                  .kinds = entry.at("kinds"),
                  .median = entry.value("median", std::uint64_t{0}),
                  .programs = entry.value("programs", ""),
                  .container = entry.value("container", ""),
                  .is_deep = list == "deep"};
      if (entry.contains("target")) {
        fault.replacement = {entry.at("target"), entry.at("file"), entry.at("old"),
                             entry.at("new")};
      }
      faults.push_back(std::move(fault));
    }
  }
  return faults;
}

}  // namespace refrace::score
