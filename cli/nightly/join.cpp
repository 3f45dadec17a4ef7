#include "cli/nightly/join.hpp"

#include <algorithm>
#include <map>

#include "cli/errors.hpp"
#include "cli/nightly/corpus.hpp"
#include "cli/terminal.hpp"

namespace refrace {
namespace {

Run join(Run a, Run b) {
  const auto rank = [](const Run& run) {
    return std::tuple(run.superseded, run.revision, run.state, run.accepted_revision,
                      stored_form(run));
  };
  return std::move(rank(a) < rank(b) ? b : a);
}

// The reproducer of a failure that stands; of those the latest, and of those the best.
Case join(Case a, Case b) {
  const auto rank = [](const Case& found, const Case& other) {
    const bool stands = !std::ranges::includes(other.settled, found.unsettled);
    return std::tuple(stands, found.last_failed(), found.confirmed, -std::int64_t{found.size},
                      found.reproducer, found.signature, found.directory, stored_form(found));
  };
  if (rank(a, b) < rank(b, a)) std::swap(a, b);
  a.add_history(b);
  return a;
}

Baseline join(Baseline a, Baseline b) {
  return std::move(std::tie(a.night, a.text) < std::tie(b.night, b.text) ? b : a);
}

// Copies of one record are joined in an order that their contents fix, and the sources' does not.
template <class Record, class Key>
std::vector<Record> join_copies(const std::vector<Record>& all, Key key) {
  std::map<decltype(key(all[0])), std::map<std::string, const Record*>> copies;
  for (const Record& record : all) copies[key(record)][stored_form(record)] = &record;
  std::vector<Record> joined;
  for (const auto& [name, by_contents] : copies) {
    Record one = *by_contents.begin()->second;
    for (const auto& [contents, copy] : by_contents) one = join(std::move(one), *copy);
    joined.push_back(std::move(one));
  }
  return joined;
}

// A later night started from this folder, and left out of its corpus only what was redundant.
// Taking that back in would undo every minimising.
bool is_overtaken(const std::vector<Run>& own, const std::vector<Run>& joined) {
  const auto is_current = [](const Run& run) { return !run.superseded; };
  return std::ranges::any_of(own, is_current) && std::ranges::all_of(own, [&](const Run& run) {
           return std::ranges::find(joined, run.id, &Run::id)->superseded;
         });
}

void join_corpora(const std::vector<Folder*>& sources, Folder& out, bool out_is_overtaken) {
  std::set<fs::path> targets;
  for (const Folder* source : sources) {
    for (const fs::path& corpus : source->list(source->corpora()))
      targets.insert(corpus.filename());
  }
  for (const fs::path& target : targets) {
    Corpus joined(out, out.corpora() / target);
    std::set<std::uint64_t> wanted;
    for (Folder* source : sources) {
      const Corpus corpus(*source, source->corpora() / target);
      for (const Corpus::Entry& entry : corpus.entries()) {
        if (interrupted()) throw Interrupted();
        if (wanted.insert(entry.hash).second) joined.add(entry.text);
      }
    }
    if (!out_is_overtaken) continue;
    std::vector<bool> unwanted;
    for (const Corpus::Entry& entry : joined.entries())
      unwanted.push_back(!wanted.contains(entry.hash));
    joined.remove(unwanted);
  }
}

// Only a night can make a record of it again, so it is kept for the next.
void keep_lone_reproducer(Folder& source, const fs::path& file, const Folder& out) {
  const fs::path copy = out.path() / file.lexically_relative(source.path());
  if (fs::exists(fs::path(copy).replace_extension(".json"))) return;
  try {
    const std::string text =
        rebased_reproducer(read_file(file), file.parent_path(), copy.parent_path());
    if (!fs::exists(copy) || read_file(copy) < text) out.write(copy, text);
  } catch (const ParseError& error) {
    source.set_aside(file, error.what());
  } catch (const UsageError& error) {
    source.set_aside(file, error.what());
  }
}

// Of one folder.
struct Findings {
  std::vector<Case> cases;
  std::vector<fs::path> unreadable;  // records, by their place in the folder
};

Findings load_findings(Folder& folder) {
  const std::vector<fs::path> records = finding_files(folder, ".json");
  Findings findings{load_cases(folder), {}};
  std::set<fs::path> loaded;
  for (const Case& found : findings.cases) {
    loaded.insert(reproducer_path(folder, found).replace_extension(".json"));
  }
  for (const fs::path& record : records) {
    if (!loaded.contains(record))
      findings.unreadable.push_back(record.lexically_relative(folder.path()));
  }
  return findings;
}

// sum_up() speaks for those that have a reproducer and no record.
std::vector<std::string> problems_with(const std::set<fs::path>& unreadable, const Folder& out) {
  std::vector<std::string> problems;
  for (const fs::path& record : unreadable) {
    fs::path file = out.path() / record;
    if (!fs::exists(file) && fs::exists(file.replace_extension(".ops"))) continue;
    problems.push_back(record.string() + " could not be read, and its finding may still fail");
  }
  return problems;
}

void replace_accepted(Run& run, const std::vector<KnownFinding>& accepted) {
  const std::string before = stored_form(run);
  run.accepted = accepted;
  if (stored_form(run) != before) ++run.accepted_revision;
}

template <class Record>
void append(std::vector<Record>& to, const std::vector<Record>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

Joined join_folders(std::list<Folder>& sources, Folder& out,
                    const std::optional<std::vector<KnownFinding>>& accepted) {
  std::map<const Folder*, std::vector<Run>> runs_of;
  std::map<const Folder*, Findings> findings_of;
  std::set<fs::path> unreadable;
  Joined all;
  std::vector<Baseline> baselines;
  const auto take_in = [&](Folder& folder) {
    append(all.runs, runs_of[&folder] = load_runs(folder));
    const Findings& findings = findings_of[&folder] = load_findings(folder);
    append(all.cases, findings.cases);
    unreadable.insert(findings.unreadable.begin(), findings.unreadable.end());
    append(baselines, load_baselines(folder));
  };
  std::ranges::for_each(sources, take_in);
  take_in(out);
  Joined joined{
      join_copies(all.runs, [](const Run& run) { return run.id; }),
      join_copies(all.cases, [](const Case& found) { return std::pair(found.target, found.id); }),
      {}};

  std::vector<Folder*> latest;
  for (Folder& source : sources) {
    if (!is_overtaken(runs_of[&source], joined.runs)) latest.push_back(&source);
  }
  join_corpora(latest, out, is_overtaken(runs_of[&out], joined.runs));
  for (const Case& found : joined.cases) save(out, found);
  for (Folder& source : sources) {
    for (const fs::path& file : lone_reproducers(source, findings_of[&source].cases)) {
      keep_lone_reproducer(source, file, out);
    }
  }
  joined.problems = problems_with(unreadable, out);
  for (const Baseline& baseline :
       join_copies(baselines, [](const Baseline& one) { return one.target; })) {
    save(out, baseline);
  }
  remove_old_runs(out, joined.runs);
  for (Run& run : joined.runs) {
    // Else its shard would take it up again, while the others went on to the next night.
    if (run.state == Run::State::Running && !sources.empty()) run.state = Run::State::CutShort;
    if (accepted && !run.superseded) replace_accepted(run, *accepted);
    save(out, run);
  }
  return joined;
}

}  // namespace refrace
