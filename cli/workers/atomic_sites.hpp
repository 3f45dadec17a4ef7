// The driver's end of an OrderTable: the atomics that workers have met, and the one to weaken.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "program/weakening.hpp"
#include "report/sanitizer_log.hpp"

namespace refrace {

class AtomicSites {
 public:
  struct Placed {
    std::map<SourceSite, std::string> paths;  // of each site's file
    std::size_t without_a_line = 0;           // addresses that have none in the target's source
  };

  void weaken(std::optional<Weakening> weakening);
  const std::optional<Weakening>& weakening() const { return weakening_; }
  // Whether any worker has met the site since it was weakened.
  bool reached() const { return reached_; }

  // Notes that a worker met this atomic, and returns the order that it is to have.
  Order meet(const CodeAddress& address, Use use, Order order);
  Placed place_all() const;

 private:
  std::optional<Weakening> weakening_;
  bool reached_ = false;
  std::set<std::tuple<CodeAddress, Use, Order>> met_;
};

// Of an atomic with these frames. None if no line of the target's is among them.
std::optional<SourceSite> site_at(const std::vector<SourceLine>& lines, Use use, Order order);

// "the acq_rel update at count.hpp:31"
std::string print_site(const SourceSite& site);

}  // namespace refrace
