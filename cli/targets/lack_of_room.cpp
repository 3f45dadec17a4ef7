#include "cli/targets/lack_of_room.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cerrno>
#include <cstring>
#include <sstream>

#include "cli/base/errors.hpp"

namespace refrace {
namespace {

// The limit holds for a tool's messages too, so the one that names it may be lost.
bool was_cut_off(const std::string& printed) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && printed.size() >= limit.rlim_cur;
}

bool names(const std::string& printed, const std::string& cause) {
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line);) {
    const bool quotes_source = line.starts_with(' ');
    if (!quotes_source && (line.ends_with(": " + cause) || line.ends_with(": '" + cause + "'"))) {
      return true;
    }
  }
  return false;
}

}  // namespace

void reject_lack_of_room(const std::string& printed, const std::string& activity) {
  const auto failed = [&](int error, std::string_view remark = "") {
    return NoVerdict(fmt::format("{} failed: {}{}", activity, std::strerror(error), remark));
  };
  for (const int error : {ENOSPC, EDQUOT}) {
    if (names(printed, std::strerror(error))) throw failed(error);
  }
  if (names(printed, std::strerror(EFBIG)) || was_cut_off(printed)) {
    throw failed(EFBIG, "; see `ulimit -f`");
  }
  // lld writes by way of a mapping, and so gets a signal in place of an error.
  if (names(printed, "unable to execute command: Bus error")) {
    throw failed(ENOSPC, ", to judge by the bus error that ended it");
  }
}

}  // namespace refrace
