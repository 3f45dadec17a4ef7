// What both C++ libraries keep for the whole process: the source of std::random_device, and the
// default memory resource.
#include "hooks/edges.hpp"
#include "hooks/kernel/randomness.hpp"
#include "hooks/named_hook.hpp"

namespace refrace {
namespace {

constinit char default_resource = 0;

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define REFRACE_RANDOM_DEVICE_HOOK(name)                                    \
  REFRACE_RUNTIME_HOOK(unsigned, name, (void* device)) {                    \
    Random* random = seeded_random();                                       \
    return random != nullptr ? random->next() : REFRACE_REAL(name)(device); \
  }
#define REFRACE_DEFAULT_RESOURCE_HOOKS(set, get)       \
  REFRACE_RUNTIME_HOOK(void*, set, (void* resource)) { \
    announce_release(&default_resource);               \
    void* old = REFRACE_REAL(set)(resource);           \
    announce_acquire(&default_resource);               \
    return old;                                        \
  }                                                    \
  REFRACE_RUNTIME_HOOK(void*, get, ()) {               \
    void* resource = REFRACE_REAL(get)();              \
    announce_acquire(&default_resource);               \
    return resource;                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

REFRACE_RANDOM_DEVICE_HOOK(_ZNSt13random_device9_M_getvalEv)
REFRACE_RANDOM_DEVICE_HOOK(_ZNSt3__113random_deviceclEv)

REFRACE_DEFAULT_RESOURCE_HOOKS(_ZNSt3pmr20set_default_resourceEPNS_15memory_resourceE,
                               _ZNSt3pmr20get_default_resourceEv)
REFRACE_DEFAULT_RESOURCE_HOOKS(_ZNSt3__13pmr20set_default_resourceEPNS0_15memory_resourceE,
                               _ZNSt3__13pmr20get_default_resourceEv)

}  // namespace refrace
