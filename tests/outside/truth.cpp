#include "truth.hpp"

namespace refrace::test {

Reading Truth::after(const Planted& planted, const std::string& revision, bool wants_new_baseline) {
  Reading due{.tonight = "night " + std::to_string(++night_) + " (" + revision + ")",
              .has_new_baseline = night_ == 1 || wants_new_baseline};
  if (due.has_new_baseline) {
    baseline_is_slow_ = planted.slowdown;
    // A slowdown that is kept was never fixed.
    if (entries_.contains(kRegression) && !is_fixed(entries_.at(kRegression)))
      entries_.erase(kRegression);
  }
  const bool has_gain = baseline_is_slow_ && !planted.slowdown;
  if (has_gain) {
    baseline_is_slow_ = false;
    due.entries.insert({.subject = kGain, .change = "atomics went from 3 to 2"});
  }
  follow(kOtherHarm, planted.upgrade, due.tonight);
  follow(kRace, planted.race, due.tonight);
  follow(kRegression, planted.slowdown && !baseline_is_slow_, due.tonight,
         "atomics went from 2 to 3");
  last_night_ = due.tonight;

  due.passed = true;
  for (const auto& [subject, entry] : entries_) {
    due.entries.insert(entry);
    due.passed &= is_fixed(entry);
  }
  due.verdict = verdict(has_gain);
  return due;
}

void Truth::follow(const std::string& subject, bool is_there, const std::string& tonight,
                   const std::string& change) {
  const bool was_ever_there = entries_.contains(subject);
  if (was_ever_there && !is_fixed(entries_.at(subject))) {
    entries_.at(subject).status = is_there ? "known" : fixed_on(night_);
  } else if (is_there) {
    entries_[subject] = {subject, was_ever_there ? "returned" : "new", last_night_, tonight,
                         change};
  }
}

std::string Truth::verdict(bool has_gain) const {
  const auto count = [&](const Words& subjects, const std::string& status) {
    return std::ranges::count_if(subjects, [&](const std::string& subject) {
      return entries_.contains(subject) && entries_.at(subject).status == status;
    });
  };
  const auto add = [](std::string& list, auto number, const std::string& noun,
                      const std::string& verb = "") {
    if (number == 0) return;
    list += (list.empty() ? "" : ", ") + std::to_string(number) + " " + noun +
            (number > 1 ? "s" : "") + verb;
  };
  const Words bugs = {kOtherHarm, kRace};
  const Words failing = {"new", "returned", "known"};
  std::string bad;
  for (const std::string& status : failing) add(bad, count(bugs, status), status + " finding");
  for (const std::string& status : failing) {
    add(bad, count({kRegression}, status), status + " benchmark regression");
  }
  if (bad.empty()) {
    const bool had_bug = entries_.contains(kOtherHarm) || entries_.contains(kRace);
    bad = had_bug ? "nothing new found" : "nothing found";
  }
  std::string good;
  add(good, count(bugs, fixed_on(night_)), "finding", " fixed");
  add(good, count({kRegression}, fixed_on(night_)), "regression", " fixed");
  add(good, has_gain ? 1 : 0, "benchmark gain");
  return good.empty() ? bad : bad + "; " + good;
}

}  // namespace refrace::test
