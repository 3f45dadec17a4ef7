#include <refrace/runtime/detail/pool_stack.hpp>

#include <cxxabi.h>

#include <atomic>
#include <cstring>
#include <new>
#include <utility>

#include <refrace/runtime/config.hpp>
#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/fatal.hpp>

extern "C" [[gnu::visibility("hidden")]] void* __dso_handle;

namespace refrace::rt::detail {
namespace {

constexpr std::size_t kPageHeaderBytes = 56;
static_assert(kPageHeaderBytes + Limits::kPoolPageEntries * sizeof(void*) == 4096);

// A thread's tokens only grow, so of two open pools the outer has the smaller. Threads take them in
// blocks so as not to contend. This one is below them all and stands for the whole stack.
constexpr std::uintptr_t kBottomToken = 1;
constexpr std::uintptr_t kTokenBlock = 1U << 16;
constinit std::atomic<std::uintptr_t> unused_tokens{kBottomToken + 2};

bool is_boundary(std::uintptr_t entry) noexcept { return entry % 2 != 0; }

// Whether the code from `begin` to `end` does nothing but pass a result on to one call. A mistaken
// "no" only costs a trip through the pool, so other processors always get that answer.
bool only_passes_result_on([[maybe_unused]] const void* begin,
                           [[maybe_unused]] const void* end) noexcept {
#ifdef __x86_64__
  const auto is = [=](const auto& opcodes, std::size_t operand_bytes) {
    // The length comes first: only what lies between the two is known to be readable.
    return to_word(end) - to_word(begin) == sizeof opcodes + operand_bytes &&
           std::memcmp(begin, opcodes, sizeof opcodes) == 0;
  };
  // Each starts with `mov %rax, %rdi`. A linker may relax the second into the third.
  static constexpr unsigned char kRelative[] = {0x48, 0x89, 0xc7, 0xe8};
  static constexpr unsigned char kThroughGot[] = {0x48, 0x89, 0xc7, 0xff, 0x15};
  static constexpr unsigned char kPadded[] = {0x48, 0x89, 0xc7, 0x67, 0xe8};
  return is(kRelative, 4) || is(kThroughGot, 4) || is(kPadded, 4);
#else
  return false;
#endif
}

}  // namespace

struct PoolStack::Page {
  Page* below;
  std::size_t used;

  std::uintptr_t* entries() noexcept {
    static_assert(sizeof(Page) <= kPageHeaderBytes);
    return reinterpret_cast<std::uintptr_t*>(reinterpret_cast<char*>(this) + kPageHeaderBytes);
  }
};

PoolToken PoolStack::push() {
  flush();
  if (next_token_ == tokens_end_) {
    // Relaxed: the blocks need only be distinct.
    next_token_ = unused_tokens.fetch_add(kTokenBlock, std::memory_order_relaxed);
    tokens_end_ = next_token_ + kTokenBlock;
  }
  append(next_token_);
  return PoolToken{std::exchange(next_token_, next_token_ + 2)};
}

void PoolStack::pop(PoolToken token) {
  const auto boundary = static_cast<std::uintptr_t>(token);
  if (!is_open(boundary)) fatal(Cause::BadPoolToken, "the pool is not open on this thread");
  if (boundary <= draining_) fatal(Cause::BadPoolToken, "the pool has a drain under way");
  drain_through(boundary);
}

void PoolStack::drain_all() {
  if (draining_ != 0) fatal(Cause::BadPoolToken, "the thread has a drain under way");
  FirstError error;
  error.attempt([this] { drain_through(kBottomToken); });
  ::operator delete(std::exchange(spare_, nullptr));
  next_token_ = tokens_end_;
  error.rethrow();
}

void PoolStack::add(Object* x) {
  FirstError error;
  error.attempt([&] {
    flush();
    append(to_word(x));
  });
  if (error.any()) release_(x);
  error.rethrow();
}

void PoolStack::park(Object* x, const void* returns_to) {
  FirstError error;
  error.attempt([this] { flush(); });
  if (error.any()) release_(x);
  error.rethrow();
  request_exit_drain();
  parked_ = x;
  parked_for_ = returns_to;
}

bool PoolStack::claim(const Object* x) {
  if (x == nullptr || parked_ != x) {
    flush();
    return false;
  }
  parked_ = nullptr;
  return true;
}

bool PoolStack::claim_if_direct(const Object* x, const void* returns_to) {
  return claim(only_passes_result_on(parked_for_, returns_to) ? x : nullptr);
}

void PoolStack::flush() {
  if (parked_ == nullptr) return;
  append(to_word(parked_));
  parked_ = nullptr;
}

std::size_t PoolStack::object_count() const noexcept {
  std::size_t count = 0;
  for (Page* page = top_; page != nullptr; page = page->below) {
    for (std::size_t i = 0; i < page->used; ++i) count += is_boundary(page->entries()[i]) ? 0 : 1;
  }
  return count;
}

void PoolStack::append(std::uintptr_t entry) {
  if (top_ == nullptr || top_->used == page_entries_) add_page();
  top_->entries()[top_->used++] = entry;
}

void PoolStack::add_page() {
  void* memory = std::exchange(spare_, nullptr);
  if (memory == nullptr) memory = ::operator new(kPageHeaderBytes + page_entries_ * sizeof(void*));
  top_ = ::new (memory) Page{top_, 0};
  request_exit_drain();
}

// A parked object is newer than any entry, so taking it first is a flush that needs no page.
std::uintptr_t PoolStack::take_newest() noexcept {
  if (parked_ != nullptr) return to_word(std::exchange(parked_, nullptr));
  if (top_ == nullptr) return kBottomToken;
  const std::uintptr_t entry = top_->entries()[--top_->used];
  if (top_->used == 0) {
    if (spare_ != nullptr) ::operator delete(spare_);
    spare_ = std::exchange(top_, top_->below);
  }
  return entry;
}

// Looks only at entries that popping the token would drain.
bool PoolStack::is_open(std::uintptr_t token) const noexcept {
  for (Page* page = top_; page != nullptr; page = page->below) {
    for (std::size_t i = page->used; i-- > 0;) {
      const std::uintptr_t entry = page->entries()[i];
      if (is_boundary(entry) && entry <= token) return entry == token;
    }
  }
  return false;
}

void PoolStack::drain_through(std::uintptr_t token) {
  const std::uintptr_t outer = std::exchange(draining_, token);
  FirstError error;
  // No position is kept across a release: a destructor may add entries, pools and pages.
  for (std::uintptr_t entry = take_newest(); entry != token; entry = take_newest()) {
    if (!is_boundary(entry)) error.attempt([&] { release_(from_word(entry)); });
  }
  draining_ = outer;
  error.rethrow();
}

// This is how a thread_local's destructor is registered. Calling it directly allows a second
// request, from a thread-local destructor that autoreleases after the first drain has run.
void PoolStack::request_exit_drain() noexcept {
  if (std::exchange(exit_drain_due_, true)) return;
  const auto drain = [](void* address) {
    auto* stack = static_cast<PoolStack*>(address);
    stack->draining_ = 0;  // exit() may have been called from inside a drain
    stack->drain_all();
    stack->exit_drain_due_ = false;
  };
  abi::__cxa_thread_atexit(drain, this, static_cast<void*>(&__dso_handle));
}

}  // namespace refrace::rt::detail
