// A target that is built and ready to run.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "cli/targets/catalogue.hpp"
#include "cli/workers/worker.hpp"

namespace refrace {

class BuiltTarget {
 public:
  // With no `profiles`, the default for it. Throws UsageError or NoVerdict.
  BuiltTarget(Target target, std::vector<Profile> profiles);

  const Target& target() const { return target_; }
  // The catalogue's, or else the one that the adapter gives itself.
  const std::string& name() const { return name_; }
  const std::vector<Profile>& profiles() const { return profiles_; }
  // Whether it can run in that profile, for which it is built now if need be.
  bool builds(Profile profile);
  // The same, unless the user has chosen another.
  bool allows(Profile profile);
  // Whether some of its code, in the build with ASan, has only ThreadSanitizer's pass.
  bool has_stock_instrumentation();
  // Since it was built. False if it has a `build` of its own, which may write what a compile reads.
  bool has_been_edited() const;
  // The signatures of the races that only ThreadSanitizer saw.
  std::set<std::string>& false_alarms() { return false_alarms_; }
  // Those of the leaks that a replay with the full room has borne out.
  std::set<std::string>& proven_leaks() { return proven_leaks_; }
  // See LeakRoom.
  void note_that_it_keeps_much() { *keeps_much_ = true; }
  const OpSet& supported() const { return description_->supported; }
  bool has(std::string_view entry) const;
  std::vector<std::string> capabilities() const;
  // Throws UsageError unless it has them all.
  void require(const std::vector<std::string>& wanted) const;
  // What a clean verdict on it does not cover, or how it was reached if not as usual.
  std::vector<std::string> caveats() const;

  // From now on its workers report the atomics that they meet, and weaken this one, if any.
  void weaken(const std::optional<Weakening>& weakening);
  // Only after weaken().
  const AtomicSites& sites() const { return *sites_; }

  std::unique_ptr<Worker> new_worker(Profile profile, const std::vector<std::string>& programs = {},
                                     bool free_threads = false) const;
  // One for short jobs, kept between them.
  Worker& replay_worker(Profile profile);

 private:
  Target target_;
  std::unique_ptr<AtomicSites> sites_;
  std::vector<Profile> chosen_;
  std::vector<Profile> profiles_;
  std::map<Profile, fs::path> executables_;  // by build; empty for one that failed
  bool edited_meanwhile_ = false;
  std::set<std::string> false_alarms_;
  std::set<std::string> proven_leaks_;
  std::shared_ptr<bool> keeps_much_ = std::make_shared<bool>(false);
  std::map<Profile, std::unique_ptr<Worker>> replay_workers_;
  const Description* description_;
  std::string name_;
};

}  // namespace refrace
