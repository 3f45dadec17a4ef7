// Files, on disk and in memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace refrace {

namespace fs = std::filesystem;

class Descriptor {
 public:
  // Throws std::system_error, with errno, for -1.
  explicit Descriptor(int number, const char* what);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();
  int number() const { return number_; }

 private:
  int number_;
};

// A file with no name, so that nothing is left behind however we end. Writes go to its end.
class MemoryFile {
 public:
  MemoryFile();
  int descriptor() const { return descriptor_.number(); }
  void append(std::string_view bytes) const;
  void resize(std::size_t size) const;
  // At most the last `most` bytes.
  std::string tail(std::size_t most) const;
  // Gives back the memory of all but those.
  void keep_tail(std::size_t most) const;

 private:
  std::size_t size() const;
  Descriptor descriptor_;
};

// At most `most` bytes. Throws UsageError, naming the file and the cause.
std::string read_file(const fs::path& path, std::size_t most = std::size_t{64} << 20);

// What a written file outlasts.
enum class Outlasts : bool {
  OurEnd,    // for files that are many, and can be made again
  PowerCut,  // it is on the disk, under its name, when the call returns
};
// Makes the folders, and follows a symlink. All or nothing, unless it is a pipe or a device. Throws
// std::system_error.
void write_file(const fs::path& path, std::string_view text,
                Outlasts outlasts = Outlasts::PowerCut);
// For a file that the user named. Throws UsageError if the path is at fault, and else NoVerdict.
[[noreturn]] void reject_write(const fs::path& path, std::error_code error);

// The same in every run and release.
std::uint64_t fingerprint(std::string_view text);

// The folder that has bin/, lib/, include/ and share/: a build folder or an installation.
const fs::path& installation();

}  // namespace refrace
