#include "fault.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/base/files.hpp"

namespace refrace::score {

bool Fault::expects(const std::string& kind) const {
  return std::ranges::find(kinds, kind) != kinds.end();
}

std::vector<Fault> load_faults(const fs::path& root) {
  std::vector<Fault> faults;
  for (const char* manifest : {"adapters.json", "runtime.json"}) {
    for (const auto& entry : nlohmann::json::parse(read_file(root / "targets/faults" / manifest))) {
      Fault fault{entry.at("name"), entry.at("class"), entry.at("design"), entry.at("kinds"), {}};
      if (entry.contains("target")) {
        fault.replacement = {entry.at("target"), entry.at("file"), entry.at("old"),
                             entry.at("new")};
      }
      faults.push_back(std::move(fault));
    }
  }
  return faults;
}

std::string apply(const Replacement& replacement, std::string text) {
  const std::size_t at = text.find(replacement.old_text);
  if (at == std::string::npos || at != text.rfind(replacement.old_text)) {
    throw std::runtime_error("runtime/" + replacement.file +
                             " must have this text exactly once:\n" + replacement.old_text);
  }
  return text.replace(at, replacement.old_text.size(), replacement.new_text);
}

void plant(const Replacement& replacement, const fs::path& root, const fs::path& copy) {
  const fs::path runtime = root / "runtime";
  const std::string faulty = apply(replacement, read_file(runtime / replacement.file));
  for (const char* folder : {"include", "src"}) {
    for (const auto& entry : fs::recursive_directory_iterator(runtime / folder)) {
      if (!entry.is_regular_file()) continue;
      const fs::path file = entry.path().lexically_relative(runtime);
      const std::string text = file == replacement.file ? faulty : read_file(entry.path());
      if (!fs::exists(copy / file) || read_file(copy / file) != text) write_file(copy / file, text);
    }
  }
}

}  // namespace refrace::score
