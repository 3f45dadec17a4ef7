// The project's nights, as the installed workflow runs them.
#include "project.hpp"
#include "runner.hpp"
#include "truth.hpp"

namespace refrace::test {
namespace {

// A commit, which stands until the next. The fields after `planted` are for its first night alone.
struct Change {
  int night;
  Planted planted = {};
  int shards = 1;
  const char* label = "";
  bool new_baseline = false;
  bool moves = false;  // the workspace, with the campaign in it, as when a repository is renamed
};

constexpr int kNights = 35;
// A night with a bug takes three times as long as one without, so bugs do not stay.
constexpr Change kChanges[] = {
    {1, {.slowdown = true}},
    {3, {}},                  // a gain,
    {5, {.slowdown = true}},  // which the gate has kept
    {.night = 7, .planted = {}, .label = "v1.0"},
    {.night = 8, .planted = {.upgrade = true}, .label = "-rc 1; it's \"$5\""},
    {10, {.upgrade = true, .race = true}},  // a new bug beside a known one
    {.night = 11, .planted = {.race = true}, .moves = true},
    {.night = 12, .planted = {.race = true, .slowdown = true}, .shards = 2},
    {13, {.slowdown = true}},
    {14, {}},
    {17, {}},
    {.night = 20, .planted = {.upgrade = true, .race = true}, .shards = 2},
    {21, {.upgrade = true, .slowdown = true}},
    {22, {.slowdown = true}},
    {.night = 23, .planted = {.slowdown = true}, .shards = 2, .new_baseline = true},
    {28, {}},
    {31, {.slowdown = true}},
    {33, {}},
};

class Nights : public ProjectTest {
 protected:
  // What the workflow's first job uploads. Its `make install` would build refrace, and then do
  // this.
  void SetUp() override {
    succeed({"cmake", "--install", build_folder(), "--prefix", prefix});
    succeed({"tar", "-cf", folder / "refrace.tar", "-C", folder, prefix.filename()});
    runner.emplace(prefix / "share/refrace/workflows/refrace-nightly.yml", project,
                   folder / "github");
  }

  // Returns the jobs: the shards, and last the report.
  std::vector<JobResult> run_workflow(int shards, const Context& inputs,
                                      const Context& variables = {}) {
    runner->dispatch(inputs);
    fs::create_directories(runner->artifact("refrace"));
    fs::create_hard_link(folder / "refrace.tar", runner->artifact("refrace") / "refrace.tar");
    std::vector<JobResult> jobs;
    for (int shard = 1; shard <= shards; ++shard) {
      Context context = variables;
      context["matrix.shard"] = std::to_string(shard);
      context["strategy.job-total"] = std::to_string(shards);
      jobs.push_back(runner->run("shard", workspace, context));
    }
    jobs.push_back(runner->run("report", workspace, variables));
    return jobs;
  }

  std::string commit_with(const Planted& planted) const {
    std::vector<Fault> faults;
    if (planted.upgrade) faults.push_back(kUpgradeInTwoSteps);
    if (planted.race) faults.push_back(kWeakReleaseOnly);
    if (planted.slowdown) faults.push_back(kAddedAtomic);
    plant(faults);
    return commit();
  }

  std::string published(const std::string& file) const {
    return read_file(runner->artifact("refrace-nightly") / file);
  }

  static void expect_same(const Reading& read, const Reading& due, const char* form) {
    SCOPED_TRACE(form);
    EXPECT_EQ(read.verdict, due.verdict);
    EXPECT_EQ(read.tonight, due.tonight);
    EXPECT_EQ(read.passed, due.passed);
    EXPECT_EQ(read.has_new_baseline, due.has_new_baseline);
    EXPECT_EQ(read.entries, due.entries);
  }

  static void expect_job(const JobResult& job, const std::string& step, Reading due, int night) {
    SCOPED_TRACE(job.log);
    ASSERT_TRUE(job.steps.contains(step));
    for (const auto& [name, run] : job.steps) {
      EXPECT_EQ(run.status, name == step && !due.passed ? 1 : 0) << name;
    }
    for (Entry entry : std::exchange(due.entries, {})) {
      if (is_fixed(entry) && entry.status != fixed_on(night))
        entry.last_good = entry.first_bad = "";
      due.entries.insert(entry);
    }
    Reading console = read_console(job.steps.at(step));
    console.passed = !job.failed;
    expect_same(console, due, "console");
  }

  void expect_files(const JobResult& report, Reading due) const {
    EXPECT_EQ(report.summary, published("night/summary.md"));
    expect_same(read_markdown(report.summary), due, "summary.md");
    expect_same(read_json(published("night/summary.json")), due, "summary.json");
    expect_same(read_page(published("night/index.html")), due, "index.html");

    const std::string junit = published("night/junit.xml");
    due.verdict = due.tonight = "";
    expect_same(read_junit(junit), due, "junit.xml");
    const bool gate_passes = std::ranges::none_of(due.entries, [](const Entry& entry) {
      return entry.subject == kRegression && !is_fixed(entry);
    });
    EXPECT_EQ(junit.find("name=\"benchmarks\"") != std::string::npos, gate_passes);
  }

  // As docs/hosted.md tells the maintainer to.
  void expect_replays(const JobResult& report, const Reading& due) const {
    const fs::path checkout = folder / "my checkout";
    fs::remove_all(checkout);
    succeed({"git", "clone", ".", checkout});
    succeed({"cmake", "-S", checkout, "-B", checkout / "build", "-GNinja",
             "-DCMAKE_PREFIX_PATH=" + prefix.string()});
    succeed({"cmake", "--build", checkout / "build"});
    fs::copy(runner->artifact("refrace-nightly"), checkout / "refrace-nightly",
             fs::copy_options::recursive);

    const auto expect_each = [&](const Reading& read, const fs::path& from) {
      for (const Entry& entry : due.entries) {
        if (entry.subject == kRegression || entry.subject == kGain) continue;
        if (is_fixed(entry) && !read.replays.contains(entry.subject)) continue;
        const std::string& command = read.replays.at(entry.subject);
        const Finished replay = run(
            {"bash", "-ec", R"(PATH=$0:$PATH; cd "$1"; eval "$2")", prefix / "bin", from, command},
            {{"REFRACE_CACHE", checkout / "build/refrace-cache"}});
        EXPECT_TRUE(exits(replay, is_fixed(entry) ? 0 : 1)) << command;
        EXPECT_EQ(replay.out.starts_with(kRace), entry.subject == kRace && !is_fixed(entry));
      }
    };
    expect_each(read_console(report.steps.at("Merge")), checkout);
    expect_each(read_markdown(report.summary), checkout);
    expect_each(read_junit(published("night/junit.xml")), checkout);
    expect_each(read_json(published("night/summary.json")), checkout);
    Reading page = read_page(published("night/index.html"));
    expect_each(page, checkout / "refrace-nightly/night");

    // In a browser, the page's script puts in the path at which it lies.
    fs::rename(checkout / "refrace-nightly", folder / "downloads");
    for (auto& [subject, command] : page.replays) {
      command.insert(command.find("findings/"), "../downloads/night/");
    }
    expect_each(page, checkout);
    fs::remove_all(folder / "downloads");
  }

  const fs::path prefix = folder / "refrace";
  fs::path workspace = folder / "work/counts";
  std::optional<Runner> runner;
};

TEST_F(Nights, TellTheTruthAsFaultsComeGoAndComeBack) {
  Truth truth;
  std::string head;
  Planted planted;
  for (int night = 1; night <= kNights && !HasFailure(); ++night) {
    SCOPED_TRACE("night " + std::to_string(night));
    Change change = {night};
    if (const auto* row = std::ranges::find(kChanges, night, &Change::night);
        row != std::end(kChanges)) {
      change = *row;
      planted = change.planted;
      head = commit_with(planted);
    }
    if (change.moves) workspace = folder / "other/work/là bas";

    // A scheduled run has no inputs at all.
    Context inputs;
    const std::string label = change.label;
    if (!label.empty() || change.new_baseline) {
      inputs = {{"minutes", "10"},
                {"label", label},
                {"new-baseline", change.new_baseline ? "true" : "false"}};
    }
    const std::vector<JobResult> jobs = run_workflow(change.shards, inputs);
    const Reading due = truth.after(
        planted, "commit " + head.substr(0, 10) + (label.empty() ? "" : ", label " + label),
        change.new_baseline);

    for (const JobResult& job : jobs) {
      ASSERT_NO_FATAL_FAILURE(
          expect_job(job, &job == &jobs.back() ? "Merge" : "Search", due, night));
    }
    expect_files(jobs.back(), due);
    EXPECT_EQ(Json::parse(published("night/summary.json")).at("shards"), change.shards);
    // Each such morning compiles the project once more.
    if (change.moves || due.verdict.starts_with("2 returned")) expect_replays(jobs.back(), due);
  }
}

TEST_F(Nights, TakeSettingsFromTheRepositorysVariables) {
  write_file(project / "src/known bugs.txt", "refrace-accept 1\ndata-race * -- for now\n");
  commit_with({.race = true});
  const Context variables = {{"vars.REFRACE_ACCEPT", "src/known bugs.txt"},
                             {"vars.REFRACE_CMAKE_FLAGS", "-DUNUSED='a b' -DNO_GATE=ON"}};
  for (const JobResult& job : run_workflow(1, {}, variables)) ASSERT_FALSE(job.failed) << job.log;
  const Json summary = Json::parse(published("night/summary.json"));
  EXPECT_EQ(summary.at("findings").at(0).at("accepted"), "for now");
  EXPECT_EQ(summary.at("targets").at(0).at("gate"), "not-run");
}

}  // namespace
}  // namespace refrace::test
