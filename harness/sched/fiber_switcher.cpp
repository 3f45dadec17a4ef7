#include <cstdlib>

#include "sched/switcher.hpp"

#ifdef __x86_64__
#include <asm/hwcap2.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <boost/context/detail/fcontext.hpp>
#include <boost/thread/thread_only.hpp>
#include <csignal>

#include "program/limits.hpp"
#include "sched/this_thread.hpp"
#include "sched/thread_stack.hpp"

namespace refrace {
namespace {

namespace context = boost::context::detail;

std::uint64_t read_tls_base() {
  std::uint64_t base = 0;
  asm volatile("rdfsbase %0" : "=r"(base));
  return base;
}

// No thread-local may be touched between this and the jump that follows it.
void write_tls_base(std::uint64_t base) { asm volatile("wrfsbase %0" : : "r"(base) : "memory"); }

struct Fiber {
  context::fcontext_t context = nullptr;
  std::atomic<std::uint64_t> tls_base = 0;
  char* stack_top = nullptr;
};

// Lends its thread-local storage and the rest of its stack, which the sanitizers already take for
// this thread's, and then never runs again.
[[noreturn]] void donate(Fiber& fiber, Identity& identity, Carrier id) {
  constexpr std::size_t kKeptForItself = std::size_t{32} << 10;
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  identity = enlist_this_thread(id);
  fiber.stack_top = static_cast<char*>(__builtin_frame_address(0)) - kKeptForItself;
  // Release: pairs with the acquire in start_donor(), and publishes the rest.
  fiber.tls_base.store(read_tls_base(), std::memory_order_release);
  // Not pause(3): libc and its interceptors would touch the storage that is now lent.
  for (;;) {
    long call = SYS_pause;
    asm volatile("syscall" : "+a"(call) : : "rcx", "r11");
  }
}

class FiberSwitcher final : public Switcher {
 public:
  void run(Client& client, std::uint32_t count) override {
    client_ = &client;
    while (started_ <= count) start_donor(started_++);
    pass(kCaller, 0);
  }

  void pass(Carrier from, Carrier to) override {
    running_ = to;
    // Relaxed, both: start_donor() has acquired it, on this same kernel thread. It is saved each
    // time because of run_with_storage_of().
    fibers_[from].tls_base.store(read_tls_base(), std::memory_order_relaxed);
    write_tls_base(fibers_[to].tls_base.load(std::memory_order_relaxed));
    remember(context::jump_fcontext(fibers_[to].context, &fibers_[from]));
  }

  void start_pooled(Carrier carrier, void (*serve)(Carrier)) override {
    serve_ = serve;
    start_donor(carrier);
  }

  std::span<const Identity> identities() const override { return identities_; }

 private:
  static void remember(context::transfer_t from) {
    static_cast<Fiber*>(from.data)->context = from.fctx;
  }

  static void fiber_main(context::transfer_t first) {
    remember(first);
    auto& self = static_cast<FiberSwitcher&>(fiber_switcher());
    const Carrier id = self.running_;
    if (id >= kFirstPooled) self.serve_(id);
    for (;;) {
      self.client_->run_thread(id);
      self.pass(id, self.client_->thread_ended(id).value_or(kCaller));
    }
  }

  void start_donor(Carrier id) {
    Fiber& fiber = fibers_[id];
    const boost::thread::attributes& attributes = target_thread_attributes();
    const StartingEngineThreads starting;
    boost::thread(attributes, [this, id] { donate(fibers_[id], identities_[id], id); }).detach();
    // Acquire: pairs with the release in donate().
    while (fiber.tls_base.load(std::memory_order_acquire) == 0) sched_yield();
    fiber.context =
        context::make_fcontext(fiber.stack_top, attributes.get_stack_size() / 2, fiber_main);
  }

  std::array<Fiber, kCarriers> fibers_;
  std::array<Identity, kCarriers> identities_;
  Client* client_ = nullptr;
  void (*serve_)(Carrier) = nullptr;
  ThreadId started_ = 0;
  Carrier running_ = kCaller;
};

}  // namespace

bool fibers_available() {
  static const bool available =
      (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) != 0 && std::getenv("REFRACE_NO_FIBERS") == nullptr;
  return available;
}

Switcher& fiber_switcher() {
  static auto* switcher = new FiberSwitcher;
  return *switcher;
}

// On x86-64 a thread's handle is the base of its storage.
void run_with_storage_of(pthread_t thread, void (*function)(void*), void* argument) {
  const std::uint64_t own = read_tls_base();
  write_tls_base(thread);
  function(argument);
  write_tls_base(own);
}

}  // namespace refrace
#else
namespace refrace {

bool fibers_available() { return false; }
Switcher& fiber_switcher() { return thread_switcher(); }
void run_with_storage_of(pthread_t, void (*)(void*), void*) { std::abort(); }

}  // namespace refrace
#endif
