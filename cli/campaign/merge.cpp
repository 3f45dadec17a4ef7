#include "cli/campaign/merge.hpp"

#include <algorithm>
#include <map>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/campaign/corpus.hpp"
#include "cli/campaign/reproducer_paths.hpp"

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
    return std::tuple(found.stands_against(other), found.last_failed, found.confirmed,
                      -std::int64_t{found.size}, found.reproducer, found.signature, found.directory,
                      stored_form(found));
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

fs::path counterpart(const fs::path& file, const Folder& source, const Folder& out) {
  return out.path() / file.lexically_relative(source.path());
}

// What can be read of it, with the paths of a reproducer right for its new place.
std::string salvaged(const fs::path& file, const fs::path& copy) {
  std::string text;
  try {
    text = read_file(file);
    return rebased_reproducer(text, file.parent_path(), copy.parent_path());
  } catch (const ParseError&) {
    return text;
  } catch (const UsageError&) {
    return text;
  }
}

// Only a night can make a record of such a finding again, so its files are kept for the next.
void keep_unrecorded(const Folder& source, const StoredFindings& findings, const Folder& out,
                     const std::set<fs::path>& recorded) {
  std::vector<fs::path> files = findings.lone_reproducers;
  for (const auto& [file, cause] : findings.unreadable) files.push_back(file);
  for (const fs::path& file : files) {
    const fs::path copy = counterpart(file, source, out);
    if (recorded.contains(record_path(copy))) continue;
    const std::string text = salvaged(file, copy);
    if (!fs::exists(copy) || read_file(copy) < text) out.write(copy, text);
  }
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
  std::map<const Folder*, StoredFindings> findings_of;
  std::vector<Run> runs;
  std::vector<FindingRecord> finding_records;
  std::vector<Baseline> baselines;
  const auto take_in = [&](Folder& folder) {
    append(runs, runs_of[&folder] = load_runs(folder));
    findings_of[&folder] = load_findings(folder, runs_of[&folder]);
    append(finding_records, findings_of[&folder].records);
    append(baselines, load_baselines(folder));
  };
  std::ranges::for_each(sources, take_in);
  take_in(out);
  Merged merged{.runs = merge_copies(runs, [](const Run& run) { return run.id; })};

  std::vector<Folder*> latest;
  for (Folder& source : sources) {
    if (!is_overtaken(runs_of[&source], merged.runs)) latest.push_back(&source);
  }
  merge_corpora(latest, out, is_overtaken(runs_of[&out], merged.runs));
  std::set<fs::path> recorded;
  for (const FindingRecord& found : merge_copies(finding_records, [](const FindingRecord& one) {
         return std::pair(one.target, one.id);
       })) {
    const fs::path record = record_path(reproducer_path(out, found));
    const auto& damaged = findings_of[&out].unreadable;
    if (damaged.contains(record)) out.set_aside(record, damaged.at(record));
    save(out, found);
    recorded.insert(record);
  }
  for (const Folder& source : sources) keep_unrecorded(source, findings_of[&source], out, recorded);
  for (const auto& [folder, findings] : findings_of) {
    for (const auto& [file, cause] : findings.unreadable) {
      if (!recorded.contains(counterpart(file, *folder, out))) continue;
      merged.problems.insert("a copy of " + file.lexically_relative(folder->path()).string() +
                             " could not be read, and its finding may still fail");
    }
  }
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
