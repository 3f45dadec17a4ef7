// One night of a campaign, from its folder's lock to its report.
#pragma once

#include "cli/search/options.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/targets/compiler_arguments.hpp"

namespace refrace {

struct NightOptions {
  SearchOptions search;
  std::vector<std::string> targets;
  Arguments compiler_arguments;
  fs::path folder;
  std::uint32_t shard = 1;
  std::uint32_t shards = 1;
  std::string label;
  std::vector<NamedProgram> seeds;
  bool no_bench = false;
  bool new_baseline = false;
};

// Returns the exit status.
int run_night(const NightOptions& options);

// Nobody may be watching the command, so a campaign's report must say that its night did not start.
// Does nothing unless the folder is a campaign's already, and is free.
void record_refusal(const NightOptions& options, const std::string& cause);

}  // namespace refrace
