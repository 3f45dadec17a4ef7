// The sections of an object, a library or a program that a linker or the loader has accepted.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "cli/base/files.hpp"

namespace refrace {

// Parts that lie outside the file read as empty.
class ElfFile {
 public:
  explicit ElfFile(const fs::path& path) : bytes_(read_file(path, fs::file_size(path))) {
    if (!bytes_.starts_with(ELFMAG)) return;
    const Elf64_Ehdr header = table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).at(0);
    sections_ = table<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    if (header.e_shstrndx < sections_.size()) names_ = sections_[header.e_shstrndx].sh_offset;
  }

  Elf64_Shdr section(std::string_view name) const {
    const auto found = std::ranges::find_if(sections_, [&](const Elf64_Shdr& section) {
      return names_ + section.sh_name < bytes_.size() && &bytes_[names_ + section.sh_name] == name;
    });
    return found == sections_.end() ? Elf64_Shdr{} : *found;
  }

  std::string string_at(std::string_view table, std::size_t offset) const {
    const std::size_t place = section(table).sh_offset + offset;
    return place < bytes_.size() ? &bytes_[place] : "";
  }

  template <class Entry>
  std::vector<Entry> entries(std::string_view name) const {
    const Elf64_Shdr found = section(name);
    return table<Entry>(found.sh_offset, found.sh_size);
  }

 private:
  template <class Entry>
  std::vector<Entry> table(std::size_t offset, std::size_t size) const {
    if (size < sizeof(Entry) || offset > bytes_.size() || size > bytes_.size() - offset) return {};
    std::vector<Entry> all(size / sizeof(Entry));
    std::memcpy(all.data(), &bytes_[offset], all.size() * sizeof(Entry));
    return all;
  }

  std::string bytes_;
  std::vector<Elf64_Shdr> sections_;
  std::size_t names_ = 0;
};

}  // namespace refrace
