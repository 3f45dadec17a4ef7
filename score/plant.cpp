#include "plant.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <map>
#include <nlohmann/json.hpp>

#include "replace.hpp"

namespace refrace::score {
namespace {

void write_if_changed(const fs::path& path, const std::string& text) {
  if (!fs::exists(path) || read_file(path) != text) write_file(path, text);
}

void copy_runtime(const std::vector<Fault>& faults, const fs::path& runtime, const fs::path& copy) {
  std::map<std::string, std::string> texts;
  for (const char* folder : {"include", "objc", "src"}) {
    for (const auto& entry : fs::recursive_directory_iterator(runtime / folder)) {
      if (entry.is_regular_file()) {
        texts[entry.path().lexically_relative(runtime)] = read_file(entry.path());
      }
    }
  }
  for (const Fault& fault : faults) {
    if (fault.replacement && !texts.contains(fault.replacement->file)) {
      throw std::runtime_error(fault.name + ": there is no runtime/" + fault.replacement->file);
    }
  }
  for (const auto& [file, text] : texts) {
    write_if_changed(copy / file, with_replacements(faults, file, text));
  }
}

// A built-in target, compiled against the copy. The choice of fault is in the catalogue, and not in
// our own environment, so that a reproducer replays by itself.
nlohmann::json switched_target(const nlohmann::json& built_in, const std::string& chosen,
                               const fs::path& root, const fs::path& copy) {
  constexpr std::string_view kRuntime = "../runtime";
  std::vector<std::string> flags = {"-include", root / "targets/faults/switch.hpp"};
  for (std::string flag : built_in.at("flags")) {
    if (const std::size_t at = flag.find(kRuntime); at != std::string::npos) {
      flag.replace(at, kRuntime.size(), copy);
    }
    flags.push_back(flag);
  }
  return {{"adapter", root / "targets" / built_in.at("adapter").get<std::string>()},
          {"flags", flags},
          {"environment", {{"PLANTED_FAULT", chosen}}}};
}

nlohmann::json switched_adapter(const Fault& fault, const std::string& chosen,
                                const fs::path& root) {
  const std::string file = fault.is_deep ? "deep/" + fault.name : "containers/" + fault.container;
  return {{"adapter", root / "targets/faults" / (file + ".cpp")},
          {"environment", {{"PLANTED_FAULT", chosen}}}};
}

nlohmann::json catalogue_of(const std::vector<Fault>& faults, const fs::path& root,
                            const fs::path& copy) {
  const auto built_in = nlohmann::json::parse(read_file(root / "targets/targets.json"));
  auto targets = nlohmann::json::object();
  for (const Fault& fault : faults) {
    if (fault.replacement) {
      const auto& original = built_in.at("targets").at(fault.replacement->target);
      targets[fault.name] = switched_target(original, fault.name, root, copy);
      targets[fault.twin()] = switched_target(original, "none", root, copy);
    } else if (fault.is_deep || !fault.container.empty()) {
      targets[fault.name] = switched_adapter(fault, fault.name, root);
      targets[fault.twin()] = switched_adapter(fault, "none", root);
    } else {
      const fs::path adapter = root / "targets/faults/adapters" / (fault.name + ".cpp");
      targets[fault.name] = {{"adapter", adapter}, {"flags", {"-DFAULT"}}};
      targets[fault.twin()] = {{"adapter", adapter}};
    }
  }
  return {{"version", 1}, {"targets", targets}};
}

}  // namespace

fs::path plant(const std::vector<Fault>& faults, const fs::path& root, const fs::path& folder) {
  fs::create_directories(folder);
  // Each write is atomic, but a second one of the same text would spoil a build under way.
  const Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC), folder.c_str());
  flock(lock.number(), LOCK_EX);

  const fs::path copy = folder / "runtime";
  copy_runtime(faults, root / "runtime", copy);
  fs::path catalogue = folder / "faults.json";
  write_if_changed(catalogue, catalogue_of(faults, root, copy).dump(2) + "\n");
  return catalogue;
}

}  // namespace refrace::score
