#include "cli/campaign/merge.hpp"

#include <algorithm>
#include <map>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/campaign/corpus.hpp"

namespace refrace {
namespace {

Run merge(Run a, Run b) {
  const auto rank = [](const Run& run) {
    return std::tuple(run.superseded, run.revision, run.state, run.accepted_revision,
                      stored_form(run));
  };
  return std::move(rank(a) < rank(b) ? b : a);
}

// The reproducer of a failure that stands; of those the latest, and of those the best.
FindingRecord merge(FindingRecord a, FindingRecord b) {
  const auto rank = [](const FindingRecord& found, const FindingRecord& other) {
    const bool stands = !std::ranges::includes(other.settled, found.unsettled);
    return std::tuple(stands, found.last_failed(), found.confirmed, -std::int64_t{found.size},
                      found.reproducer, found.signature, found.directory, stored_form(found));
  };
  if (rank(a, b) < rank(b, a)) std::swap(a, b);
  a.add_history(b);
  return a;
}

Baseline merge(Baseline a, Baseline b) {
  return std::move(std::tie(a.night, a.text) < std::tie(b.night, b.text) ? b : a);
}

// Copies of one record are joined in an order that their contents fix, and the sources' does not.
template <class Record, class Key>
std::vector<Record> merge_copies(const std::vector<Record>& all, Key key) {
  std::map<decltype(key(all[0])), std::map<std::string, const Record*>> copies;
  for (const Record& record : all) copies[key(record)][stored_form(record)] = &record;
  std::vector<Record> merged;
  for (const auto& [name, by_contents] : copies) {
    Record one = *by_contents.begin()->second;
    for (const auto& [contents, copy] : by_contents) one = merge(std::move(one), *copy);
    merged.push_back(std::move(one));
  }
  return merged;
}

// A later night started from this folder, and left out of its corpus only what was redundant.
// Taking that back in would undo every minimising.
bool is_overtaken(const std::vector<Run>& own, const std::vector<Run>& merged) {
  const auto is_current = [](const Run& run) { return !run.superseded; };
  return std::ranges::any_of(own, is_current) && std::ranges::all_of(own, [&](const Run& run) {
           return std::ranges::find(merged, run.id, &Run::id)->superseded;
         });
}

void merge_corpora(const std::vector<Folder*>& sources, Folder& out, bool out_is_overtaken) {
  std::set<fs::path> targets;
  for (const Folder* source : sources) {
    for (const fs::path& corpus : source->list(source->corpora()))
      targets.insert(corpus.filename());
  }
  for (const fs::path& target : targets) {
    Corpus merged(out, out.corpora() / target);
    std::set<std::uint64_t> wanted;
    for (Folder* source : sources) {
      const Corpus corpus(*source, source->corpora() / target);
      for (const Corpus::Entry& entry : corpus.entries()) {
        if (interrupted()) throw Interrupted();
        if (wanted.insert(entry.hash).second) merged.add(entry.text);
      }
    }
    if (!out_is_overtaken) continue;
    std::vector<bool> unwanted;
    for (const Corpus::Entry& entry : merged.entries())
      unwanted.push_back(!wanted.contains(entry.hash));
    merged.remove(unwanted);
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
  std::vector<FindingRecord> finding_records;
  std::vector<fs::path> unreadable;  // records, by their place in the folder
};

Findings load_findings(Folder& folder) {
  const std::vector<fs::path> records = finding_files(folder, ".json");
  Findings findings{load_finding_records(folder), {}};
  std::set<fs::path> loaded;
  for (const FindingRecord& found : findings.finding_records) {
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

Merged merge_folders(std::list<Folder>& sources, Folder& out,
                     const std::optional<std::vector<KnownFinding>>& accepted) {
  std::map<const Folder*, std::vector<Run>> runs_of;
  std::map<const Folder*, Findings> findings_of;
  std::set<fs::path> unreadable;
  Merged all;
  std::vector<Baseline> baselines;
  const auto take_in = [&](Folder& folder) {
    append(all.runs, runs_of[&folder] = load_runs(folder));
    const Findings& findings = findings_of[&folder] = load_findings(folder);
    append(all.finding_records, findings.finding_records);
    unreadable.insert(findings.unreadable.begin(), findings.unreadable.end());
    append(baselines, load_baselines(folder));
  };
  std::ranges::for_each(sources, take_in);
  take_in(out);
  Merged merged{
      merge_copies(all.runs, [](const Run& run) { return run.id; }),
      merge_copies(all.finding_records,
                   [](const FindingRecord& found) { return std::pair(found.target, found.id); }),
      {}};

  std::vector<Folder*> latest;
  for (Folder& source : sources) {
    if (!is_overtaken(runs_of[&source], merged.runs)) latest.push_back(&source);
  }
  merge_corpora(latest, out, is_overtaken(runs_of[&out], merged.runs));
  for (const FindingRecord& found : merged.finding_records) save(out, found);
  for (Folder& source : sources) {
    for (const fs::path& file : lone_reproducers(source, findings_of[&source].finding_records)) {
      keep_lone_reproducer(source, file, out);
    }
  }
  merged.problems = problems_with(unreadable, out);
  for (const Baseline& baseline :
       merge_copies(baselines, [](const Baseline& one) { return one.target; })) {
    save(out, baseline);
  }
  remove_old_runs(out, merged.runs);
  for (Run& run : merged.runs) {
    // Else its shard would take it up again, while the others went on to the next night.
    if (run.state == Run::State::Running && !sources.empty()) run.state = Run::State::CutShort;
    if (accepted && !run.superseded) replace_accepted(run, *accepted);
    save(out, run);
  }
  return merged;
}

}  // namespace refrace
