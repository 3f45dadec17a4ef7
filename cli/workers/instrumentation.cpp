#include "cli/workers/instrumentation.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "cli/workers/elf_file.hpp"
#include "cli/workers/examine.hpp"

namespace refrace {
namespace {

// Two threads change the count of an object that stays alive. They must synchronise, or else race.
constexpr std::string_view kProbe = R"(refrace 2
setup:
  a = make
  b = clone a
thread 1:
  c = clone a
  drop c
thread 2:
  d = clone b
  drop d
)";

// The coverage table has an address in every function that was compiled with our flags.
std::vector<std::uint64_t> covered_addresses(const ElfFile& file) {
  const Elf64_Shdr table = file.section("__sancov_pcs");
  const auto symbols = file.entries<Elf64_Sym>(".dynsym");
  auto addresses = file.entries<std::uint64_t>("__sancov_pcs");
  for (const Elf64_Rela& relocation : file.entries<Elf64_Rela>(".rela.dyn")) {
    if (relocation.r_offset - table.sh_addr >= table.sh_size) continue;
    addresses.push_back(symbols.at(ELF64_R_SYM(relocation.r_info)).st_value + relocation.r_addend);
  }
  return addresses;
}

struct Function {
  std::string module;
  std::optional<std::uint64_t> start;  // none if the module is stripped of it
  bool instrumented = false;

  bool operator==(const Function&) const = default;
};

Function function_at(const CodeAddress& address) {
  if (!fs::is_regular_file(address.module)) return {};
  const ElfFile file(address.module);
  const std::vector<std::uint64_t> covered = covered_addresses(file);
  for (const char* table : {".symtab", ".dynsym"}) {
    for (const Elf64_Sym& symbol : file.entries<Elf64_Sym>(table)) {
      const auto within = [&](std::uint64_t at) { return at - symbol.st_value < symbol.st_size; };
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && within(address.offset)) {
        return {address.module, symbol.st_value, std::ranges::any_of(covered, within)};
      }
    }
  }
  // The module is judged as a whole.
  return {address.module, std::nullopt, !covered.empty()};
}

}  // namespace

Counting counting_of(const BuiltTarget& built) {
  // With delayed releases, a thread may rightly keep its changes to itself for a while.
  if (!built.has("Strong") || built.has("prebuilt") || built.has("delays_releases") ||
      built.has("confined")) {
    return Counting::Unknown;
  }
  JobRequest request;
  request.job.assign("replay");
  request.guided_runs = 8;
  request.trace = true;
  const std::unique_ptr<Worker> worker = built.new_worker(built.profiles().front());
  worker->run(request, kProbe);
  if (worker->record().job_end != JobEnd::Clean) return Counting::Unknown;

  // Locks are seen from any code, and the count that they guard is not.
  std::map<ThreadId, Function> lockers;
  bool whole_section_unseen = false;
  for (const TraceEntry& entry : worker->record().log.trace.entries()) {
    const Act act = entry.access.act;
    if (entry.thread == 0 || act == Act::Wait || act == Act::FailedLock) continue;
    if (act != Act::Lock && act != Act::Unlock) return Counting::Seen;
    const Function function = function_at(address_of_call(worker->record(), entry.access.pc));
    if (act == Act::Lock) {
      if (function.instrumented) return Counting::Seen;
      lockers[entry.thread] = function;
    } else {
      // Not every unlock tells: a tail call seems to come from the library's caller.
      whole_section_unseen |= function.start && function == lockers[entry.thread];
    }
  }
  return whole_section_unseen || lockers.empty() ? Counting::Unseen : Counting::UnderUnseenLock;
}

}  // namespace refrace
