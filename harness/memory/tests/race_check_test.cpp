// The race check against a brute-force oracle, on random executions.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <map>
#include <memory>

#include "brute_force.hpp"
#include "memory/memory_model.hpp"

namespace refrace::test {
namespace {

// Three atomics, of which the last is also read plainly; then data; then a block that gets freed.
constexpr std::array<std::pair<std::size_t, std::size_t>, 3> kAtomics = {{{0, 4}, {4, 4}, {8, 16}}};
constexpr std::size_t kData = 48;
constexpr std::size_t kBlock = 80;
constexpr std::size_t kBytes = 96;
constexpr std::size_t kLocks = 2;

// Makes up a program as it runs it, one step of a random thread at a time.
class RandomExecution {
 public:
  RandomExecution(MemoryModel& memory, std::uint64_t seed) : memory_(memory), random_(seed) {
    const std::uint32_t threads = random_.between(2, 4);
    memory.on_race([this](const Race& race) {
      reported[steps.size()] =
          static_cast<int>(reinterpret_cast<std::uintptr_t>(race.earlier.pc)) - 1;
    });
    memory.begin_concurrency(threads, {.races = true, .weak = random_.percent(60)});
    const std::uint32_t plain_share = random_.between(15, 45);
    for (std::uint32_t left = random_.between(8, 48); left > 0; --left) {
      if (thread_ == 0 || random_.percent(35))
        thread_ = static_cast<int>(random_.between(1, threads));
      memory.set_running(thread_);
      if (random_.percent(plain_share)) {
        random_.percent(4) ? free_block() : plain();
      } else if (random_.percent(70)) {
        atomic();
      } else {
        random_.percent(70) ? fence() : lock_or_unlock();
      }
    }
    memory.end_concurrency();
  }

  std::vector<Step> steps;
  std::map<std::size_t, int> reported;  // for each step that raced, the earlier one that was named
  int stale_loads = 0;

 private:
  // Tells which step an access was.
  void* place() const { return reinterpret_cast<void*>(steps.size() + 1); }

  Order order_for(Use use) {
    std::vector<Order> orders = weaker_orders(use, Order::SeqCst);
    orders.push_back(Order::SeqCst);
    return random_.pick(orders);
  }

  void plain() {
    Step step{Step::Kind::Plain, thread_};
    step.size = random_.percent(85) ? 1U << random_.below(4) : random_.between(1, 20);
    step.begin = kData + random_.below((freed_ ? kBlock : kBytes) - kData - step.size + 1);
    step.writes = random_.percent(50);
    if (random_.percent(8)) step.begin = 8 + random_.below(12), step.size = 4, step.writes = false;
    memory_.plain(&bytes_[step.begin], step.size, step.writes, place());
    steps.push_back(step);
  }

  void free_block() {
    if (std::exchange(freed_, true)) return;
    memory_.freed(&bytes_[kBlock], kBytes - kBlock, place());
    steps.push_back({Step::Kind::Plain, thread_, false, true, {}, kBlock, kBytes - kBlock});
  }

  // Each write's value is its step, plus 1.
  void atomic() {
    const std::size_t which = random_.below(kAtomics.size());
    const auto [begin, size] = kAtomics[which];
    constexpr std::array kActs = {Act::Load,     Act::Load, Act::Store,    Act::Store,
                                  Act::Exchange, Act::Cas,  Act::FailedCas};
    const Act act = random_.pick(kActs);
    Word128& newest = newest_[which];
    Access access{.act = act,
                  .order = order_for(only_reads(act)     ? Use::Load
                                     : act == Act::Store ? Use::Store
                                                         : Use::Update),
                  .size = static_cast<std::uint32_t>(size),
                  .address = &bytes_[begin],
                  .pc = place(),
                  .before = newest};
    if (only_reads(act) && memory_.offers_old_values()) {
      const std::vector<Word128>& older = memory_.older_values(access, newest);
      access.age = random_.below(older.size() + 1);
      if (access.age != 0) access.before = older[access.age - 1], ++stale_loads;
    }
    access.after = only_reads(act) ? access.before : newest = steps.size() + 1;
    memory_.atomic(access);
    steps.push_back({Step::Kind::Atomic, thread_, act != Act::Store, !only_reads(act), access.order,
                     begin, size, act == Act::Store ? -1 : static_cast<int>(access.before) - 1,
                     access.age != 0});
  }

  void fence() {
    const Order order = order_for(Use::Fence);
    memory_.fence(order);
    steps.push_back({.kind = Step::Kind::Fence, .thread = thread_, .order = order});
  }

  void lock_or_unlock() {
    const std::size_t lock = random_.below(kLocks);
    int& owner = owners_[lock];
    if (owner != 0 && owner != thread_) return;
    owner == 0 ? memory_.acquire(&owner) : memory_.release(&owner);
    steps.push_back({.kind = owner == 0 ? Step::Kind::Lock : Step::Kind::Unlock,
                     .thread = thread_,
                     .begin = lock});
    owner = thread_ - owner;
  }

  MemoryModel& memory_;
  Random random_;
  int thread_ = 0;
  alignas(64) std::array<char, kBytes> bytes_{};
  std::array<Word128, kAtomics.size()> newest_{};
  std::array<int, kLocks> owners_{};
  bool freed_ = false;
};

TEST(RaceCheck, AgreesWithBruteForceOnEveryAccessOfRandomPrograms) {
  constexpr int kPrograms = 10'000;
  const auto memory = std::make_unique<MemoryModel>();
  int racing = 0;
  int ordered = 0;
  int stale_loads = 0;
  for (int seed = 0; seed < kPrograms; ++seed) {
    const RandomExecution execution(*memory, seed);
    const std::vector<Conflicts> expected = conflicts_of(execution.steps);
    for (std::size_t step = 0; step < expected.size(); ++step) {
      const auto& [earlier, happen_before] = expected[step];
      ASSERT_EQ(execution.reported.contains(step), !earlier.empty())
          << "seed " << seed << ", step " << step;
      if (!earlier.empty())
        ASSERT_THAT(earlier, testing::Contains(execution.reported.at(step))) << seed;
      racing += earlier.empty() ? 0 : 1;
      ordered += earlier.empty() && happen_before != 0 ? 1 : 0;
    }
    stale_loads += execution.stale_loads;
  }
  // Both answers are common, so neither "always" nor "never" would pass.
  EXPECT_GT(racing, kPrograms);
  EXPECT_GT(ordered, kPrograms / 4);
  EXPECT_GT(stale_loads, kPrograms / 2);
  RecordProperty("racing", racing);
  RecordProperty("ordered", ordered);
  RecordProperty("stale_loads", stale_loads);
}

TEST(RaceCheck, ForgetsNoAccessHoweverManyFollowIt) {
  constexpr ThreadId kReaders = 40;
  const auto memory = std::make_unique<MemoryModel>();
  std::vector<ThreadId> raced_with;
  memory->on_race([&](const Race& race) { raced_with.push_back(race.earlier.thread); });
  memory->begin_concurrency(kReaders + 1, {.races = true});
  const long word = 0;
  const char lock = 0;
  std::vector<long> others(100'000);
  for (ThreadId thread = 1; thread <= kReaders; ++thread) {
    memory->set_running(thread);
    memory->plain(&word, sizeof word, false, nullptr);
    if (thread != 1) memory->release(&lock);
  }
  memory->set_running(kReaders + 1);
  memory->acquire(&lock);
  memory->plain(others.data(), others.size() * sizeof(long), true, nullptr);
  memory->plain(&word, 1, true, nullptr);
  EXPECT_THAT(raced_with, testing::ElementsAre(1));
}

// The table keeps a large access as one range, and a small one by granules.
TEST(RaceCheck, ALargeAccessRacesAsItsPiecesWould) {
  constexpr std::size_t kPiece = 4096;
  constexpr std::size_t kUnit = 20'000;
  const std::vector<char> buffer(8 * kUnit);
  const auto memory = std::make_unique<MemoryModel>();
  bool raced = false;
  memory->on_race([&](const Race&) { raced = true; });
  // Returns the step of the first race.
  const auto run = [&](std::uint64_t seed, std::size_t piece) {
    Random random(seed);
    raced = false;
    memory->begin_concurrency(2, {.races = true});
    int step = 0;
    for (; step < 8 && !raced; ++step) {
      memory->set_running(static_cast<ThreadId>(random.between(1, 2)));
      const char* begin = &buffer[random.below(5) * kUnit];
      const std::size_t size = random.percent(40) ? 8 : random.between(1, 3) * kUnit;
      const std::uint32_t roll = random.below(10);
      if (random.percent(50)) memory->acquire(&raced);
      if (roll == 0) memory->freed(begin, size, nullptr);
      if (roll == 1) memory->forget(begin, size);
      for (std::size_t done = 0; roll > 1 && done < size; done += piece) {
        memory->plain(begin + done, std::min(piece, size - done), roll < 6, nullptr);
      }
      if (random.percent(50)) memory->release(&raced);
    }
    memory->end_concurrency();
    return raced ? step : 0;
  };
  int racing = 0;
  constexpr int kSeeds = 400;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const int step = run(seed, kPiece);
    ASSERT_EQ(run(seed, buffer.size()), step) << "seed " << seed;
    racing += step != 0 ? 1 : 0;
  }
  EXPECT_GT(racing, kSeeds / 5);
  EXPECT_LT(racing, kSeeds * 4 / 5);
}

}  // namespace
}  // namespace refrace::test
