// One target's corpus: a file for each program, named for its contents, so that damage shows and
// the corpora of shards join without a clash.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/campaign/folder.hpp"
#include "program/ops_file.hpp"

namespace refrace {

class Corpus {
 public:
  struct Entry {
    std::string name;
    std::string text;
    std::uint64_t hash;  // of the text
  };

  // Reads it all, and sets damaged files aside. A program under a name of a user's is an entry too.
  Corpus(Folder& folder, fs::path path);

  const fs::path& path() const { return path_; }
  const std::vector<Entry>& entries() const { return entries_; }
  bool has(std::string_view text) const;
  bool is_full() const;

  // These throw CannotSave. An entry that is there already, or too long to fuzz, is not added.
  void add(std::string text);
  void remove(const std::vector<bool>& unwanted);  // by index in entries()

 private:
  void load(const fs::path& file);
  void keep(Entry entry);

  Folder& folder_;
  fs::path path_;
  std::vector<Entry> entries_;
  std::set<std::uint64_t> hashes_;
  std::size_t bytes_ = 0;
};

// Without all that the fuzzer has no use for: the target, the schedule, the comments.
std::string as_entry(const OpsFile& file);

}  // namespace refrace
