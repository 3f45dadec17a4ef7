// A count beside which each MODE runs something that refrace sees only in part, or that
// ThreadSanitizer does not see. With RACE set, the count has a race of its own.
#include <atomic>
#include <cstdio>

#include "intrusive.hpp"

extern "C" {
[[gnu::weak]] int library_twice(int number);
[[gnu::weak]] void library_lock(int* word, int yields);
[[gnu::weak]] void library_unlock(int* word);
}

namespace {

const bool has_race = std::getenv("RACE") != nullptr;

struct Large {
  long words[3];
};

struct Count {
  std::atomic<int> owners{1};
  // In a block of its own, which a thread may free before its fence.
  std::atomic<int>* const shadow = new std::atomic<int>[2]{1, 1};
  std::atomic<Large> large{};
  int word = 0;
  int guarded = 0;
  bool ready = true;
  char text[16] = "";

  Count() = default;
  Count(const Count&) = delete;
  Count& operator=(const Count&) = delete;
  ~Count() {
    if (!mode("late-fence")) delete[] shadow;
  }

  // Relaxed throughout: a new owner is made by an old one.
  void add() {
    if (mode("library-lock") || mode("library-spin")) {
      library_lock(&word, mode("library-lock") ? 1 : 0);
      ++guarded;
      owners.fetch_add(1, std::memory_order_relaxed);
      return library_unlock(&word);
    }
    if (mode("library-call")) library_twice(1);
    if (mode("libc"))
      std::snprintf(text, sizeof text, "%d", owners.load(std::memory_order_relaxed));
#ifdef __x86_64__
    if (mode("unread")) asm volatile("clflush %0; movnti %1, %0" : "=m"(word) : "r"(1));
    if (mode("assembly")) asm volatile("lock incl %0" : "+m"(word));
#endif
    if (mode("plain-flag")) {
      while (!ready) asm volatile("" : : "r"(this) : "memory");
      ready = false;
      owners.fetch_add(1, std::memory_order_relaxed);
      ready = true;
      return;
    }
    if (mode("late-fence")) {
      shadow[0].fetch_add(1, std::memory_order_relaxed);
      shadow[1].fetch_add(1, std::memory_order_relaxed);
    }
    owners.fetch_add(1, std::memory_order_relaxed);
  }

  bool remove() {
    if (mode("late-fence")) return remove_by_shadow();
    // Acquire and release: pairs with itself in every other owner.
    if (owners.fetch_sub(1, has_race ? std::memory_order_relaxed : std::memory_order_acq_rel) ==
        1) {
      return true;
    }
    if (mode("large-after-release")) static_cast<void>(large.load());
    if (mode("payload-after-release")) {
      refrace::detail::PayloadAccess::read(reinterpret_cast<refrace::Payload*>(this) - 1);
    }
    return false;
  }

  bool remove_by_shadow() const {
    std::atomic<int>* const words = shadow;
    // Release: pairs with the fence below.
    const bool last = words[0].fetch_sub(1, std::memory_order_release) == 1;
    // Acquire and release: pairs with itself, before the words are freed.
    if (words[1].fetch_sub(1, std::memory_order_acq_rel) == 1) delete[] words;
    if (last) std::atomic_thread_fence(std::memory_order_acquire);
    return last;
  }
};

}  // namespace

REFRACE_TARGET(Intrusive<Count>, "sight");
