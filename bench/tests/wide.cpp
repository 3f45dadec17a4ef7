// Operations of one atomic each, of the sorts that take no fixed number of locked instructions.
#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <refrace/target.hpp>

namespace {

template <int kBytes>
struct Cell {
  struct Value {
    char bytes[kBytes];
  };
  std::atomic<Value> cell{};
  Value value{};
};

template <int kBytes>
void declare_width(const char* const (&names)[5]) {
  struct Load : Cell<kBytes> {
    void operator()() { this->value = this->cell.load(); }
  };
  struct Store : Cell<kBytes> {
    void operator()() { this->cell.store(this->value); }
  };
  struct Release : Cell<kBytes> {
    void operator()() { this->cell.store(this->value, std::memory_order_release); }
  };
  struct Exchange : Cell<kBytes> {
    void operator()() {
      const char last = this->value.bytes[kBytes - 1]++;
      if (this->cell.exchange(this->value).bytes[kBytes - 1] != last) std::abort();
    }
  };
  struct Compare : Cell<kBytes> {
    void operator()() {
      auto expected = this->value;
      ++this->value.bytes[kBytes - 1];
      if (!this->cell.compare_exchange_strong(expected, this->value)) std::abort();
    }
  };
  refrace::bench::declare<Load>(names[0]);
  refrace::bench::declare<Store>(names[1]);
  refrace::bench::declare<Release>(names[2]);
  refrace::bench::declare<Exchange>(names[3]);
  refrace::bench::declare<Compare>(names[4]);
}

struct Fence {
  void operator()() {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    refrace::bench::keep(this);  // or the loop's fences become one
  }
};

// With the two of the mutex, which only callgrind sees.
struct LoadUnderMutex : Cell<16> {
  std::mutex mutex;
  void operator()() {
    const std::lock_guard lock(mutex);
    value = cell.load();
#ifdef SECOND_LOAD
    refrace::bench::keep(cell.load().bytes[0]);
#endif
  }
};

struct Wide {
  using Strong = std::shared_ptr<refrace::Payload>;
  static Strong make(refrace::Token token) { return std::make_shared<refrace::Payload>(token); }
  static void declare_benchmarks() {
    declare_width<12>({"load_12", "store_12", "release_12", "exchange_12", "compare_12"});
    declare_width<16>({"load_16", "store_16", "release_16", "exchange_16", "compare_16"});
    declare_width<32>({"load_32", "store_32", "release_32", "exchange_32", "compare_32"});
    refrace::bench::declare<Fence>("fence_1");
    refrace::bench::declare<LoadUnderMutex>("under_mutex");
  }
};

}  // namespace

REFRACE_TARGET(Wide, "wide");
