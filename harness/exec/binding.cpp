#include "exec/binding.hpp"

#include <algorithm>

namespace refrace {
namespace {

struct Entry {
  std::string_view name;
  const ErasedType* type = nullptr;
  detail::ErasedFunction function = nullptr;
  const char* trait = nullptr;
};

std::vector<Entry>& entries() {
  static auto* declared = new std::vector<Entry>;
  return *declared;
}

// The last declaration wins, so an extension can replace a general entry.
Entry find(std::string_view name) {
  const auto found = std::ranges::find(entries().rbegin(), entries().rend(), name, &Entry::name);
  return found != entries().rend() ? *found : Entry{};
}

bool declared(std::string_view name) { return name.empty() || !find(name).name.empty(); }

}  // namespace

const ErasedType* binding::type(std::string_view name) { return find(name).type; }
detail::ErasedFunction binding::function(std::string_view name) { return find(name).function; }

std::optional<std::string_view> binding::trait(std::string_view name) {
  const char* value = find(name).trait;
  return value != nullptr ? std::optional<std::string_view>(value) : std::nullopt;
}

std::vector<std::string_view> binding::names() {
  std::vector<std::string_view> names;
  for (const Entry& entry : entries()) names.push_back(entry.name);
  return names;
}

Traits binding::traits() {
  return {.delays_releases = declared("delays_releases"),
          .weak_keeps_payload = declared("weak_keeps_payload"),
          .atomic_weak_load = declared("atomic_weak_load")};
}

OpSet binding::supported_ops() {
  OpSet supported;
  for (std::size_t code = 0; code < op_count(); ++code) {
    const OpInfo& info = op_info(static_cast<OpCode>(code));
    supported[code] =
        !info.internal && std::ranges::all_of(info.needs, declared) &&
        std::ranges::all_of(info.operands, [](const Operand& operand) {
          return !operand.is_variable() || declared(kind_info(operand.kind).adapter_type);
        });
  }
  return supported;
}

extern "C" {
void refrace_declare_type(const char* name, const ErasedType* type) {
  entries().push_back({.name = name, .type = type});
}

void refrace_declare_function(const char* name, detail::ErasedFunction function) {
  entries().push_back({.name = name, .function = function});
}

void refrace_declare_trait(const char* name, const char* value) {
  entries().push_back({.name = name, .trait = value});
}
}

}  // namespace refrace
