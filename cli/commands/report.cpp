#include <algorithm>

#include "cli/base/command.hpp"
#include "cli/base/errors.hpp"
#include "cli/campaign/merge.hpp"
#include "cli/campaign/publish.hpp"
#include "cli/campaign/summarise.hpp"

namespace refrace {
namespace {

class Report final : public Command {
 public:
  About about() const override {
    return {"report",
            "Merge campaigns' folders into one, with its report as HTML, JUnit, JSON and Markdown",
            "refrace report shard-1 shard-2 --out campaign"};
  }

  void declare(OptionSet& options) override {
    using Text = const std::string&;
    options.values("DIR", "", "The folders of campaigns, or of shards",
                   [this](Text text) { given_.emplace(text); });
    options.value("--out", "DIR", "The merged folder (default: refrace-report)",
                  [this](Text text) { out_ = text; });
    options.value("--accept", "FILE",
                  "Accept these known findings, in place of the nights' own list",
                  [this](Text text) { accepted_ = read_accept_list(text); });
    options.flag("--json", "Print one JSON object on standard output, and nothing else", json_);
  }

  int run(const std::vector<std::string>& compiler_arguments) override {
    if (!compiler_arguments.empty())
      throw UsageError("`report` compiles nothing, and takes no `--`");
    if (given_.empty())
      throw UsageError("name the folder of at least one campaign; see `refrace report --help`");
    std::list<Folder> sources;
    for (const fs::path& path : given_) sources.emplace_back(path, Folder::Use::Read);
    Folder out(out_, Folder::Use::Write);
    sources.remove_if([&](const Folder& source) { return fs::equivalent(source.path(), out_); });

    out.withdraw_report();
    const Merged merged = merge_folders(sources, out, accepted_);
    CampaignSummary summary = summarise(out, merged.runs, load_findings(out, merged.runs));
    std::ranges::copy(merged.problems, std::back_inserter(summary.problems));
    note_missing_shards(summary, merged.runs);
    const auto add_notes = [&](Folder& folder) {
      std::ranges::move(folder.take_notes(), std::back_inserter(summary.notes));
    };
    std::ranges::for_each(sources, add_notes);
    add_notes(out);
    return publish(summary, out, json_);
  }

 private:
  std::set<fs::path> given_;
  fs::path out_ = "refrace-report";
  std::optional<std::vector<KnownFinding>> accepted_;
  bool json_ = false;
};

const Registered<Report> kReport;

}  // namespace
}  // namespace refrace
