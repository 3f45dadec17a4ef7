#include "replace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <stdexcept>

namespace refrace::score {
namespace {

struct Edit {
  std::string fault;
  std::size_t begin;
  std::size_t end;
  std::string text;
};

Edit locate(const std::string& fault, const Replacement& replacement, const std::string& text) {
  const std::size_t at = text.find(replacement.old_text);
  if (at == std::string::npos || at != text.rfind(replacement.old_text)) {
    throw std::runtime_error(fmt::format("{}: runtime/{} must have this text exactly once:\n{}",
                                         fault, replacement.file, replacement.old_text));
  }
  const std::string switched = boost::replace_all_copy(
      replacement.new_text, "BUG", fmt::format("::planted::is_on(\"{}\")", fault));
  if (switched == replacement.new_text) {
    throw std::runtime_error(fault + ": its new text has no BUG, so it could not be switched off");
  }
  return {fault, at, at + replacement.old_text.size(), switched};
}

}  // namespace

std::string with_replacements(const std::vector<Fault>& faults, const std::string& file,
                              const std::string& text) {
  std::vector<Edit> edits;
  for (const Fault& fault : faults) {
    if (fault.replacement && fault.replacement->file == file) {
      edits.push_back(locate(fault.name, *fault.replacement, text));
    }
  }
  std::ranges::sort(edits, {}, &Edit::begin);

  std::string result;
  Edit previous{};
  for (const Edit& edit : edits) {
    if (edit.begin < previous.end) {
      throw std::runtime_error(fmt::format("the old texts of {} and {} overlap in runtime/{}",
                                           previous.fault, edit.fault, file));
    }
    result += text.substr(previous.end, edit.begin - previous.end) + edit.text;
    previous = edit;
  }
  return result + text.substr(previous.end);
}

}  // namespace refrace::score
