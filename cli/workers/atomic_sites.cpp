#include "cli/workers/atomic_sites.hpp"

#include <fmt/format.h>

#include "cli/base/files.hpp"
#include "cli/workers/symbolizer.hpp"
#include "report/finding.hpp"

namespace refrace {
namespace {

// Where the compiler has merged the code of two lines, the innermost frame has neither.
std::optional<SourceLine> own_line(const std::vector<SourceLine>& lines) {
  for (const SourceLine& line : target_lines(lines)) {
    if (line.line != 0) return line;
  }
  return std::nullopt;
}

SourceSite site_on(const SourceLine& line, Use use, Order order) {
  return {fs::path(line.file).filename(), line.line, use, order};
}

}  // namespace

void AtomicSites::weaken(std::optional<Weakening> weakening) {
  weakening_ = std::move(weakening);
  reached_ = false;
}

Order AtomicSites::meet(const CodeAddress& address, Use use, Order order) {
  if (address.module.empty()) return order;
  if (order != Order::Relaxed) met_.emplace(address, use, order);
  if (!weakening_ || weakening_->site.use != use || weakening_->site.order != order) return order;
  if (site_at(symbolize({address})[address], use, order) != weakening_->site) return order;
  reached_ = true;
  return weakening_->to;
}

AtomicSites::Placed AtomicSites::place_all() const {
  std::vector<CodeAddress> addresses;
  addresses.reserve(met_.size());
  for (const auto& [address, use, order] : met_) addresses.push_back(address);
  auto lines = symbolize(addresses);
  Placed placed;
  for (const auto& [address, use, order] : met_) {
    if (const auto line = own_line(lines[address])) {
      placed.paths.emplace(site_on(*line, use, order), line->file);
    } else {
      ++placed.without_a_line;
    }
  }
  return placed;
}

std::optional<SourceSite> site_at(const std::vector<SourceLine>& lines, Use use, Order order) {
  const std::optional<SourceLine> line = own_line(lines);
  return line ? std::optional(site_on(*line, use, order)) : std::nullopt;
}

std::string print_site(const SourceSite& site) {
  return fmt::format("the {} {} at {}:{}", name_of(site.order), name_of(site.use), site.file,
                     site.line);
}

}  // namespace refrace
