// A campaign's folder: its version, its lock, and where things go in it
// (docs/nightly-reference.md). Every file appears whole or not at all, and none refers to another,
// so a campaign may end at any moment.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/base/files.hpp"

namespace refrace {

inline constexpr int kCampaignVersion = 2;

// The report's files.
inline constexpr const char* kHtmlPage = "index.html";
inline constexpr const char* kJunitPage = "junit.xml";
inline constexpr const char* kJsonPage = "summary.json";
inline constexpr const char* kMarkdownPage = "summary.md";

// The disk is full, say. No target is to blame, and the night cannot go on.
struct CannotSave : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Folder {
 public:
  enum class Use : std::uint8_t {
    Read,   // changes nothing, and so needs no lock
    Write,  // makes the folder if need be, and locks it
  };

  // Throws UsageError if it is in use, of another version, or no campaign's.
  Folder(fs::path path, Use use);
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  static bool is_campaign(const fs::path& path);

  const fs::path& path() const { return path_; }
  fs::path runs() const { return path_ / "runs"; }
  fs::path findings() const { return path_ / "findings"; }
  fs::path corpora() const { return path_ / "corpus"; }
  fs::path baselines() const { return path_ / "baselines"; }
  // Absolute, and empty at first. What is there goes when the campaign ends or next starts.
  fs::path scratch(const std::string& name) const;

  // What one of its folders holds, in order, without what a killed writer left half done.
  std::vector<fs::path> list(const fs::path& folder) const;
  // Throws CannotSave.
  void write(const fs::path& file, std::string_view text,
             Outlasts outlasts = Outlasts::PowerCut) const;
  // Then all that was written outlasts a power cut. Throws CannotSave.
  void flush() const;
  // Before a change that may not end, so that no report outlives what it describes. Works on a full
  // disk.
  void withdraw_report() const;
  // Moves a damaged file out of the way, if we may write, and says so.
  void set_aside(const fs::path& file, const std::string& cause);
  // What was set aside since the last call.
  std::vector<std::string> take_notes();

 private:
  void lock();
  int version() const;
  void mark_as_ours() const;
  void start_campaign() const;
  void trim_set_aside() const;

  fs::path path_;
  std::optional<Descriptor> lock_;
  std::vector<std::string> notes_;
  std::size_t untold_ = 0;
};

// A name for a target's files that any file system or archive takes, and no other target has.
std::string file_name_for(const std::string& target);

}  // namespace refrace
