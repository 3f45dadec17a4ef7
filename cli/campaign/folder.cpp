#include "cli/campaign/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "cli/base/errors.hpp"
#include "cli/base/json_file.hpp"
#include "cli/base/terminal.hpp"

namespace refrace {
namespace {

constexpr const char* kMarker = "campaign.json";
constexpr const char* kScratch = "scratch";
constexpr const char* kSetAside = "set-aside";
constexpr std::array kPages = {kHtmlPage, kJunitPage, kJsonPage, kMarkdownPage};
constexpr std::size_t kMostTold = 20;

// See write_file().
bool is_partial(const fs::path& file) { return file.extension() == ".part"; }

}  // namespace

Folder::Folder(fs::path path, Use use) : path_(std::move(path)) {
  // libFuzzer's list of files has one on each line.
  if (path_.empty() || fs::absolute(path_).native().find('\n') != std::string::npos) {
    throw UsageError("a campaign's folder needs a path that is not empty and has no line break");
  }
  if (use == Use::Write) lock();
  if (is_campaign(path_)) {
    // So that an earlier release does not take the records that we write for damaged ones.
    if (version() != kCampaignVersion && use == Use::Write) mark_as_ours();
  } else if (use == Use::Write) {
    start_campaign();
  } else {
    throw UsageError(
        fmt::format("{} is no campaign's folder: it has no {}", path_.string(), kMarker));
  }
  if (use == Use::Read) return;
  // A killed campaign's workers may take a moment longer to die, and still be writing there.
  std::error_code ignored;
  fs::remove_all(path_ / kScratch, ignored);
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const fs::path whole = entry.path().stem().stem();
    const bool ours = whole == kMarker || std::ranges::count(kPages, whole) != 0;
    if (ours && is_partial(entry)) fs::remove(entry);
  }
}

Folder::~Folder() {
  if (!lock_) return;
  std::error_code ignored;
  fs::remove_all(path_ / kScratch, ignored);
}

bool Folder::is_campaign(const fs::path& path) { return fs::exists(path / kMarker); }

// The kernel gives the lock back however we end.
void Folder::lock() {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) throw UsageError(fmt::format("cannot make {}: {}", path_.string(), error.message()));
  lock_.emplace(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), path_.c_str());
  if (flock(lock_->number(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw std::system_error(errno, std::generic_category(), path_);
  throw UsageError(path_.string() +
                   " is in use by another refrace. Each campaign, and each shard, needs a folder "
                   "of its own");
}

int Folder::version() const {
  try {
    return static_cast<int>(
        JsonValue::load(path_ / kMarker, kCampaignVersion).at("version").number());
  } catch (const UsageError& error) {
    throw UsageError(
        fmt::format("{}\nNothing was changed. If the file is only damaged, write "
                    "{{\"version\": {}}} into it",
                    error.what(), kCampaignVersion));
  }
}

// Files under these names get deleted or replaced, so they must be ours from the start.
void Folder::start_campaign() const {
  std::vector parts = {runs(),      findings(),       corpora(),
                       baselines(), path_ / kScratch, path_ / kSetAside};
  for (const char* page : kPages) parts.push_back(path_ / page);
  for (const fs::path& part : parts) {
    if (!fs::exists(fs::symlink_status(part))) continue;
    throw UsageError(fmt::format("{} is no campaign's folder: it has no {}, and {} is in the way",
                                 path_.string(), kMarker, part.string()));
  }
  mark_as_ours();
}

void Folder::mark_as_ours() const {
  write(path_ / kMarker, fmt::format("{{\"version\": {}}}\n", kCampaignVersion));
}

fs::path Folder::scratch(const std::string& name) const {
  const fs::path folder = fs::absolute(path_) / kScratch / name;
  std::error_code error;
  fs::remove_all(folder, error);
  fs::create_directories(folder, error);
  if (error) throw CannotSave(fmt::format("cannot make {}: {}", folder.string(), error.message()));
  return folder;
}

std::vector<fs::path> Folder::list(const fs::path& folder) const {
  if (!fs::is_directory(folder)) return {};
  // Strings sort many times faster than paths.
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!is_partial(entry)) {
      names.push_back(entry.path());
    } else if (lock_) {
      fs::remove_all(entry);
    }
  }
  std::ranges::sort(names);
  return {names.begin(), names.end()};
}

void Folder::write(const fs::path& file, std::string_view text, Outlasts outlasts) const {
  try {
    write_file(file, text, outlasts);
  } catch (const std::system_error& error) {
    throw CannotSave(fmt::format("cannot write {}: {}", file.string(), error.code().message()));
  }
}

void Folder::flush() const {
  if (syncfs(lock_.value().number()) == 0) return;
  throw CannotSave(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

void Folder::withdraw_report() const {
  for (const char* name : kPages) {
    const fs::path page = path_ / name;
    if (!fs::is_regular_file(page)) continue;
    if (fs::is_symlink(page)) {
      fs::resize_file(page, 0);
    } else {
      fs::remove(page);
    }
  }
}

void Folder::set_aside(const fs::path& file, const std::string& cause) {
  // A campaign that is running there may have just removed it.
  if (!fs::exists(fs::symlink_status(file))) return;
  std::string note = fmt::format("left out {}: {}", file.string(), cause);
  if (lock_) {
    std::string name = file.lexically_relative(path_);
    std::ranges::replace(name, '/', '-');
    const fs::path kept = path_ / kSetAside / file_name_for(name);
    std::error_code error;
    if (notes_.empty()) trim_set_aside();
    fs::create_directories(kept.parent_path(), error);
    fs::remove_all(kept, error);
    fs::rename(file, kept, error);
    if (error) {
      throw CannotSave(fmt::format("cannot set {} aside: {}", file.string(), error.message()));
    }
    note = fmt::format("set aside {} as {}: {}", file.lexically_relative(path_).string(),
                       kept.lexically_relative(path_).string(), cause);
  }
  if (notes_.size() == kMostTold) {
    ++untold_;
    return;
  }
  remark(note);
  notes_.push_back(std::move(note));
}

// What was set aside before makes room, oldest first.
void Folder::trim_set_aside() const {
  constexpr std::uintmax_t kMostBytes = std::uintmax_t{16} << 20;
  constexpr std::uintmax_t kBlock = 4096;
  std::vector<std::pair<fs::file_time_type, fs::path>> by_age;
  std::error_code not_a_file;
  for (const fs::path& file : list(path_ / kSetAside)) {
    by_age.emplace_back(fs::last_write_time(file, not_a_file), file);
  }
  std::ranges::sort(by_age, std::greater());
  std::uintmax_t bytes = 0;
  for (const auto& [time, file] : by_age) {
    bytes += kBlock + (fs::is_regular_file(file, not_a_file) ? fs::file_size(file) : 0);
    if (bytes > kMostBytes) fs::remove_all(file);
  }
}

std::vector<std::string> Folder::take_notes() {
  if (untold_ != 0) {
    notes_.push_back(fmt::format("{} more damaged files in {} were {}", std::exchange(untold_, 0),
                                 path_.string(), lock_ ? "set aside" : "left out"));
    remark(notes_.back());
  }
  return std::exchange(notes_, {});
}

std::string file_name_for(const std::string& target) {
  constexpr std::size_t kLongest = 100;
  std::string name = target.substr(0, kLongest);
  const auto is_risky = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) == 0 &&
           std::string_view("-_.+").find(c) == std::string_view::npos;
  };
  std::ranges::replace_if(name, is_risky, '_');
  if (name.empty() || name[0] == '.' || name[0] == '-') name.insert(0, "_");
  return name == target && !is_partial(name)
             ? name
             : fmt::format("{}-{:08x}", name, static_cast<std::uint32_t>(fingerprint(target)));
}

}  // namespace refrace
