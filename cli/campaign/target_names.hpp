// The names under which a campaign keeps its targets' findings, corpora and baselines.
#pragma once

#include <map>

#include "cli/campaign/records.hpp"
#include "cli/workers/built_target.hpp"

namespace refrace {

// The target that was given on a command line, if it is there.
std::optional<Target> look_for(const std::string& given);
class TargetNames {
 public:
  // A target has the name that the first run to be remembered gave it.
  void remember(const Run& run);

  // An adapter tells its name only once it has been built.
  std::string before_building(const std::string& given) const;
  // Its own name, which is qualified if another adapter has or had that too. An adapter that was
  // only moved keeps its name. `tonight` has all that were built, and null for the others.
  std::string once_built(const BuiltTarget& built,
                         const std::vector<std::unique_ptr<BuiltTarget>>& tonight) const;

 private:
  struct Known {
    std::string name;
    fs::path adapter;  // empty if it is gone
  };

  std::set<std::string> spellings_;     // that have been looked up
  std::map<std::string, Known> known_;  // by identity_of()
};

// The same for every spelling of a target.
std::string identity_of(const std::string& given);

}  // namespace refrace
