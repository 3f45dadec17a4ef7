#include "hooks/kernel/randomness.hpp"

#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <span>

#include "hooks/kernel/system_call.hpp"
#include "hooks/kernel/time.hpp"
#include "hooks/named_hook.hpp"

REFRACE_NEXT(getrandom);
REFRACE_NEXT(getentropy);

namespace refrace {
namespace {

// One of libc's generators. It keeps its own sequence, so that a seed which the target gives means
// what it always does. An execution that gives none gets one of ours.
class Generator {
 public:
  void note_seeded() {
    if (keeps_virtual_time()) seeded_in_ = Scheduler::runs_begun();
  }

  template <class Seed>
  void prepare(Seed seed) {
    Scheduler* scheduler = current_scheduler();
    if (scheduler == nullptr || seeded_in_ == Scheduler::runs_begun()) return;
    seed(static_cast<std::uint32_t>(scheduler->random().next()));
    note_seeded();
  }

 private:
  std::uint64_t seeded_in_ = 0;
};

constinit Generator of_random;
constinit Generator of_rand48;

ssize_t get_random(void* bytes, std::size_t size, unsigned flags) {
  Random* random = seeded_random();
  if (random == nullptr || bytes == nullptr) return next_getrandom()(bytes, size, flags);
  // The kernel judges the flags.
  if (real_system_call(SYS_getrandom, bytes, 0, flags) != 0) return -1;
  fill_randomly(*random, bytes, size);
  return static_cast<ssize_t>(size);
}

}  // namespace

Random* seeded_random() {
  static constinit Random outside_executions(0);
  if (Scheduler* scheduler = current_scheduler()) return &scheduler->random();
  return runs_alone() ? &outside_executions : nullptr;
}

void fill_randomly(Random& random, void* bytes, std::size_t size) {
  for (auto& byte : std::span(static_cast<std::uint8_t*>(bytes), size)) byte = random.next();
}

std::optional<long> emulate_random_call(const SystemCall& call) {
  if (call.number != SYS_getrandom || !keeps_virtual_time()) return std::nullopt;
  return get_random(call.pointer<void>(0), call.size(1), call.integer(2));
}

extern "C" ssize_t getrandom(void* bytes, std::size_t size, unsigned flags) {
  return get_random(bytes, size, flags);
}

extern "C" int getentropy(void* bytes, std::size_t size) {
  constexpr std::size_t kMost = 256;
  if (size > kMost || !keeps_virtual_time()) return next_getentropy()(bytes, size);
  return get_random(bytes, size, 0) < 0 ? -1 : 0;
}

REFRACE_REPLACEABLE_HOOK(std::uint32_t, arc4random, ()) {
  Random* random = seeded_random();
  return random != nullptr ? random->next() : REFRACE_REAL(arc4random)();
}

REFRACE_REPLACEABLE_HOOK(std::uint32_t, arc4random_uniform, (std::uint32_t bound)) {
  Random* random = seeded_random();
  return random != nullptr ? random->below(bound) : REFRACE_REAL(arc4random_uniform)(bound);
}

REFRACE_REPLACEABLE_HOOK(void, arc4random_buf, (void* bytes, std::size_t size)) {
  Random* random = seeded_random();
  random != nullptr ? fill_randomly(*random, bytes, size)
                    : REFRACE_REAL(arc4random_buf)(bytes, size);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define REFRACE_DRAWING_HOOK(Result, name, generator, seed) \
  REFRACE_REPLACEABLE_HOOK(Result, name, ()) {              \
    generator.prepare(REFRACE_REAL(seed));                  \
    return REFRACE_REAL(name)();                            \
  }
#define REFRACE_SEEDING_HOOK(Result, name, parameters, arguments, generator) \
  REFRACE_REPLACEABLE_HOOK(Result, name, parameters) {                       \
    generator.note_seeded();                                                 \
    return REFRACE_REAL(name) arguments;                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
REFRACE_SEEDING_HOOK(void, srand, (unsigned seed), (seed), of_random)
REFRACE_SEEDING_HOOK(void, srandom, (unsigned seed), (seed), of_random)
REFRACE_SEEDING_HOOK(char*, initstate, (unsigned seed, char* state, std::size_t size),
                     (seed, state, size), of_random)
REFRACE_SEEDING_HOOK(char*, setstate, (char* state), (state), of_random)
REFRACE_DRAWING_HOOK(int, rand, of_random, srandom)
REFRACE_DRAWING_HOOK(long, random, of_random, srandom)

REFRACE_SEEDING_HOOK(void, srand48, (long seed), (seed), of_rand48)
REFRACE_SEEDING_HOOK(unsigned short*, seed48, (unsigned short* seed), (seed), of_rand48)
REFRACE_SEEDING_HOOK(void, lcong48, (unsigned short* state), (state), of_rand48)
REFRACE_DRAWING_HOOK(double, drand48, of_rand48, srand48)
REFRACE_DRAWING_HOOK(long, lrand48, of_rand48, srand48)
REFRACE_DRAWING_HOOK(long, mrand48, of_rand48, srand48)
// clang-format on

}  // namespace refrace
