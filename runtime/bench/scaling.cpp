// How time and memory grow from a hundred thousand of something to a million.
//
// Each case builds a structure, uses it and takes it down. The large size reports time_x and
// memory_x, its ratios to the small size in the same run. kept_bytes is the heap still in use once
// the structure has been emptied.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include <refrace/runtime/runtime.hpp>

namespace refrace::rt {
namespace {

constexpr std::int64_t kSmall = 100'000;
constexpr std::int64_t kLarge = 1'000'000;

double heap_bytes() {
  const struct mallinfo2 info = mallinfo2();
  return static_cast<double>(info.uordblks + info.hblkhd);
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// Heap use above that at construction. Asking the allocator is slow, so that time is set aside.
class Meter {
 public:
  void full() { peak = sample(); }
  void emptied() { kept = sample(); }
  double seconds() const { return cpu_seconds() - start_; }

  double peak = 0;
  double kept = 0;

 private:
  double sample() {
    const double before = cpu_seconds();
    const double bytes = heap_bytes() - base_;
    start_ += cpu_seconds() - before;
    return bytes;
  }

  double base_ = heap_bytes();
  double start_ = cpu_seconds();
};

using Keys = std::vector<const void*>;
using Case = void (*)(Class*, const Keys&, Meter&);

template <class R>
void objects(Class* cls, const Keys& keys, Meter& meter) {
  {
    std::vector<typename R::Strong> owners(keys.size());
    std::vector<typename R::Weak> weaks(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      owners[i] = R::Strong::adopt(R::alloc(cls));
      weaks[i].store(owners[i]);
      const auto value = R::Strong::adopt(R::alloc(cls));
      R::set_associated(owners[i].get(), nullptr, value.get(), Policy::Retain);
    }
    meter.full();
    for (auto& owner : owners) owner.reset();
    for (auto& weak : weaks) benchmark::DoNotOptimize(weak.load().get());
  }
  meter.emptied();
}

template <class R>
void keys_on_one_owner(Class* cls, const Keys& keys, Meter& meter) {
  const auto owner = R::Strong::adopt(R::alloc(cls));
  const auto value = R::Strong::adopt(R::alloc(cls));
  for (const void* key : keys) {
    R::set_associated(owner.get(), key, value.get(), Policy::RetainNonatomic);
  }
  meter.full();
  for (const void* key : keys) benchmark::DoNotOptimize(R::get_associated(owner.get(), key));
  for (const void* key : keys) R::set_associated(owner.get(), key, nullptr, Policy::Assign);
  meter.emptied();
}

template <class R>
void chain(Class* cls, const Keys& keys, Meter& meter) {
  typename R::Strong head;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    auto link = R::Strong::adopt(R::alloc(cls));
    R::set_associated(link.get(), nullptr, head.get(), Policy::Retain);
    head = std::move(link);
  }
  meter.full();
  head.reset();
  meter.emptied();
}

template <class R>
void pool_entries(Class* cls, const Keys& keys, Meter& meter) {
  R::run_loop_turn([&] {
    for (std::size_t i = 0; i < keys.size(); ++i) R::autorelease(R::alloc(cls));
    meter.full();
  });
  meter.emptied();
}

// A control with none of the runtime in it: how much of a ratio is the processor's caches.
void unordered_map(Class* cls, const Keys& keys, Meter& meter) {
  std::unordered_map<const void*, Class*> map;
  for (const void* key : keys) map[key] = cls;
  meter.full();
  for (const void* key : keys) benchmark::DoNotOptimize(map.find(key)->second);
  for (const void* key : keys) map.erase(key);
  meter.emptied();
}

Keys make_keys(std::int64_t count, bool scattered) {
  std::seed_seq seed{1};
  std::mt19937_64 random(seed);
  Keys keys;
  for (std::int64_t i = 0; i < count; ++i) {
    keys.push_back(from_word<void>(scattered ? random() : static_cast<std::uintptr_t>(i) * 16));
  }
  return keys;
}

template <class R>
void add_case(const std::string& name, Case run, bool scattered = false) {
  auto measure = [=, small_seconds = 0.0, small_peak = 0.0](benchmark::State& state) mutable {
    typename R::ClassRegistry classes;
    Class* cls = classes.define({.name = "Item"});
    const Keys keys = make_keys(state.range(0), scattered);
    double best = 1e9;
    for (auto _ : state) {
      malloc_trim(0);  // both sizes start from a heap with no free lists and no warm pages
      Meter meter;
      run(cls, keys, meter);
      const double seconds = meter.seconds();
      state.SetIterationTime(seconds);
      best = std::min(best, seconds);
      state.counters["peak_bytes"] = meter.peak;
      state.counters["kept_bytes"] = meter.kept;
    }
    state.counters["best_ms"] = best * 1e3;
    if (state.range(0) == kSmall) {
      small_seconds = best;
      small_peak = state.counters["peak_bytes"];
    } else if (small_seconds > 0) {
      state.counters["time_x"] = best / small_seconds;
      state.counters["memory_x"] = state.counters["peak_bytes"] / small_peak;
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), measure)
      ->Arg(kSmall)
      ->Arg(kLarge)
      ->Iterations(3)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

template <class R>
void add_variant(const std::string& variant) {
  add_case<R>(variant + "/objects", objects<R>);
  add_case<R>(variant + "/adjacent_keys", keys_on_one_owner<R>);
  add_case<R>(variant + "/scattered_keys", keys_on_one_owner<R>, true);
  add_case<R>(variant + "/chain", chain<R>);
  add_case<R>(variant + "/pool_entries", pool_entries<R>);
}

}  // namespace
}  // namespace refrace::rt

int main(int argc, char** argv) {
  namespace rt = refrace::rt;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  rt::add_variant<rt::Runtime<rt::LockFree>>("lockfree");
  rt::add_variant<rt::Runtime<rt::Spinlock>>("spinlock");
  rt::add_case<rt::Runtime<rt::LockFree>>("control/unordered_map", rt::unordered_map, true);
  benchmark::RunSpecifiedBenchmarks();
}
