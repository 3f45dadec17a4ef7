// What an audit found for each site, for a person or as JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/summary.hpp"

namespace refrace {

// One search, with the site at a weaker order.
struct Attempt {
  Order order;
  std::uint64_t executions;
  bool reached;  // the search met the site
  std::optional<Finding> finding;
};

struct AuditedSite {
  SourceSite site;
  std::string path;
  std::vector<Attempt> attempts;  // from the weakest order up
};

std::string print_audited_site(const AuditedSite& audited);
// `whole` adds up all the searches.
std::string print_audit_totals(const std::vector<AuditedSite>& sites, const Summary& whole);
std::string audit_json(const std::vector<AuditedSite>& sites, const Summary& whole);

}  // namespace refrace
