#include "cli/base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <boost/crc.hpp>
#include <cstring>
#include <optional>
#include <system_error>

#include "cli/base/errors.hpp"

namespace refrace {
namespace {

[[noreturn]] void throw_errno(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

void write_all(int descriptor, std::string_view bytes, const char* what) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (written < 0) throw_errno(what);
    bytes.remove_prefix(written);
  }
}

// The name that a rename must replace to change the file, if there is one. There is none for a pipe
// or a device, nor for a deleted file that a link in /proc still leads to.
std::optional<fs::path> replaceable_name(const fs::path& path) {
  // Throws for a loop of links.
  const fs::file_status status = fs::status(path);
  if (fs::exists(status) && !fs::is_regular_file(status)) return std::nullopt;
  fs::path name = path;
  while (fs::is_symlink(name)) name = name.parent_path() / fs::read_symlink(name);
  if (name != path && fs::exists(status) && !fs::exists(name)) return std::nullopt;
  return name;
}

Descriptor write_in_place(const fs::path& file, std::string_view text, const char* what) {
  Descriptor opened(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), what);
  write_all(opened.number(), text, what);
  return opened;
}

void flush(const Descriptor& file, const char* what) {
  // EINVAL: this file system has nothing to flush.
  if (fsync(file.number()) != 0 && errno != EINVAL) throw_errno(what);
}

// A name is part of its folder, which must be flushed too. So must the names of new folders.
void flush_names(const fs::path& file, const fs::path& old_folder, const char* what) {
  for (fs::path folder = fs::absolute(file).parent_path();; folder = folder.parent_path()) {
    flush(Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), what), what);
    if (folder == old_folder || !folder.has_relative_path()) return;
  }
}

fs::path nearest_folder(const fs::path& file) {
  fs::path folder = fs::absolute(file).parent_path();
  while (!fs::exists(folder)) folder = folder.parent_path();
  return folder;
}

// RLIMIT_FSIZE holds for these too.
constexpr const char* kInMemory = "cannot write a working file in memory; see `ulimit -f`";

}  // namespace

Descriptor::Descriptor(int number, const char* what) : number_(number) {
  if (number < 0) throw_errno(what);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

MemoryFile::MemoryFile() : descriptor_(memfd_create("refrace", MFD_CLOEXEC), "memfd_create") {
  fcntl(descriptor(), F_SETFL, O_APPEND);
}

void MemoryFile::append(std::string_view bytes) const { write_all(descriptor(), bytes, kInMemory); }

void MemoryFile::resize(std::size_t size) const {
  if (ftruncate(descriptor(), static_cast<off_t>(size)) != 0) throw_errno(kInMemory);
}

std::size_t MemoryFile::size() const {
  struct stat status{};
  fstat(descriptor(), &status);
  return status.st_size;
}

std::string MemoryFile::tail(std::size_t most) const {
  const std::size_t end = size();
  std::string bytes(std::min(end, most), '\0');
  const auto start = static_cast<off_t>(end - bytes.size());
  if (pread(descriptor(), bytes.data(), bytes.size(), start) < 0) throw_errno("read");
  return bytes;
}

void MemoryFile::keep_tail(std::size_t most) const {
  if (const std::size_t end = size(); end > most) {
    fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              static_cast<off_t>(end - most));
  }
}

std::string read_file(const fs::path& path, std::size_t most) {
  try {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open");
    std::string text;
    std::array<char, 65536> chunk{};
    while (text.size() < most) {
      const ssize_t got =
          read(file.number(), chunk.data(), std::min(chunk.size(), most - text.size()));
      if (got < 0) throw_errno("read");
      if (got == 0) break;
      text.append(chunk.data(), got);
    }
    return text;
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("cannot read {}: {}", path.string(), error.code().message()));
  }
}

void write_file(const fs::path& path, std::string_view text, Outlasts outlasts) {
  const char* what = path.c_str();
  const std::optional<fs::path> name = replaceable_name(path);
  if (!name) {
    write_in_place(path, text, what);
    return;
  }
  const bool flushes = outlasts == Outlasts::PowerCut;
  const fs::path old_folder = flushes ? nearest_folder(*name) : fs::path();
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  const std::string partial = fmt::format("{}.{}.part", name->string(), getpid());
  try {
    const Descriptor written = write_in_place(partial, text, what);
    if (flushes) flush(written, what);
    fs::rename(partial, *name);
  } catch (const std::system_error&) {
    unlink(partial.c_str());
    throw;
  }
  if (flushes) flush_names(*name, old_folder, what);
}

void reject_write(const fs::path& path, std::error_code error) {
  const std::string message = fmt::format("cannot write {}: {}", path.string(), error.message());
  for (const int of_the_device : {ENOSPC, EDQUOT, EFBIG, EIO}) {
    if (error.value() == of_the_device) throw NoVerdict(message);
  }
  throw UsageError(message);
}

std::uint64_t fingerprint(std::string_view text) {
  // CRC-64/XZ.
  boost::crc_optimal<64, 0x42f0e1eba9ea3693, ~std::uint64_t{0}, ~std::uint64_t{0}, true, true> crc;
  crc.process_bytes(text.data(), text.size());
  return crc.checksum();
}

const fs::path& installation() {
  static const fs::path root = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return root;
}

}  // namespace refrace
