#include <fmt/format.h>

#include "cli/base/command.hpp"
#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/targets/compiler_arguments.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

class Init final : public Command {
 public:
  About about() const override {
    return {"init", "Write a first adapter, which already runs", "refrace init tests/my_ptr.cpp"};
  }

  void declare(OptionSet& options) override {
    options.values("FILE", "", "Where to write it (default: adapter.cpp)",
                   [this](const std::string& text) { paths_.emplace_back(text); });
    options.flag("--container", "For a queue, a map or another concurrent type, not a pointer",
                 container_);
  }

  int run(const Arguments&) override {
    if (paths_.size() > 1) throw UsageError("init writes one file");
    const fs::path path = paths_.empty() ? "adapter.cpp" : paths_[0];
    if (!is_source(path) || is_c_source(path)) {
      throw UsageError(path.string() + " is not a name for an adapter, which is a .cpp file");
    }
    std::error_code error;
    if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
    if (fs::exists(fs::symlink_status(path, error))) {
      throw UsageError(path.string() + " exists and was left as it is; give init another name");
    }
    const fs::path original = installation() / "share/refrace/targets" /
                              (container_ ? "first_container.cpp" : "first_adapter.cpp");
    // This too fails rather than overwrite.
    if (!fs::copy_file(original, path, error)) reject_write(path, error);
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
    print_result_text(fmt::format(
        "Wrote {}. Try it, then put your own {} in it:\n  refrace check {}\n{}", path.string(),
        container_ ? "container" : "pointer type", shell_word(path.string()),
        container_ ? ""
                   : "For a queue, a map or another container, use `refrace init --container`.\n"));
    return kNothingFound;
  }

 private:
  std::vector<fs::path> paths_;
  bool container_ = false;
};

const Registered<Init> kInit;

}  // namespace
}  // namespace refrace
