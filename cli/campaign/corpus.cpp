#include "cli/campaign/corpus.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "protocol/record.hpp"

namespace refrace {
namespace {

constexpr std::size_t kMostBytes = std::size_t{128} << 20;
constexpr std::size_t kHashDigits = 16;

std::string name_for(std::uint64_t hash) { return fmt::format("{:016x}.ops", hash); }

bool is_our_name(const std::string& name) {
  return name.find_first_not_of("0123456789abcdef") == kHashDigits &&
         name.substr(kHashDigits) == ".ops";
}

std::size_t bytes_on_disk(const std::string& text) {
  constexpr std::size_t kBlock = 4096;
  return (text.size() + kBlock - 1) / kBlock * kBlock;
}

}  // namespace

Corpus::Corpus(Folder& folder, fs::path path) : folder_(folder), path_(std::move(path)) {
  if (fs::exists(path_) && !fs::is_directory(path_)) folder.set_aside(path_, "it is not a folder");
  for (const fs::path& file : folder.list(path_)) {
    try {
      load(file);
    } catch (const ParseError& error) {
      folder.set_aside(file, fmt::format("line {}: {}", error.line(), error.what()));
    } catch (const UsageError& error) {
      folder.set_aside(file, error.what());
    }
  }
}

void Corpus::load(const fs::path& file) {
  std::string name = file.filename();
  if (!fs::is_regular_file(file)) throw UsageError("it is not a file");
  if (name.find('\n') != std::string::npos) throw UsageError("its name has a line break");
  std::string text = read_file(file, kLongestInput + 1);
  if (text.size() > kLongestInput) {
    throw UsageError(fmt::format("it is longer than the fuzzer's {} bytes", kLongestInput));
  }
  std::uint64_t hash = fingerprint(text);
  if (name != name_for(hash)) {
    // Version control may have changed its line ends.
    text = as_entry(parse_ops(text));
    hash = fingerprint(text);
    if (is_our_name(name) && name != name_for(hash)) {
      throw UsageError("its contents do not match its name");
    }
  }
  keep({std::move(name), std::move(text), hash});
}

void Corpus::keep(Entry entry) {
  hashes_.insert(entry.hash);
  bytes_ += bytes_on_disk(entry.text);
  entries_.push_back(std::move(entry));
}

bool Corpus::has(std::string_view text) const { return hashes_.contains(fingerprint(text)); }

bool Corpus::is_full() const { return bytes_ >= kMostBytes; }

void Corpus::add(std::string text) {
  const std::uint64_t hash = fingerprint(text);
  if (text.size() > kLongestInput || hashes_.contains(hash)) return;
  folder_.write(path_ / name_for(hash), text, Outlasts::OurEnd);
  keep({name_for(hash), std::move(text), hash});
}

void Corpus::remove(const std::vector<bool>& unwanted) {
  // What takes their place must be on the disk first.
  if (std::ranges::count(unwanted, true) != 0) folder_.flush();
  std::vector<Entry> all = std::exchange(entries_, {});
  hashes_.clear();
  bytes_ = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (unwanted[i]) {
      fs::remove(path_ / all[i].name);
    } else {
      keep(std::move(all[i]));
    }
  }
}

std::string as_entry(const OpsFile& file) {
  OpsFile entry{.version = kCorpusEntryVersion, .seed = file.seed, .program = file.program};
  if (file.seed != 0 && !file.schedule.empty()) {
    entry.version = file.version;
    entry.conditions = file.conditions;
    entry.schedule = file.schedule;
  }
  return print_ops(entry);
}

}  // namespace refrace
