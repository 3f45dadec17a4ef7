// A pointer whose copy does what one of UBSan's checks objects to. MODE is that check's name.
#include <atomic>
#include <climits>

#include "intrusive.hpp"

// NOLINTBEGIN: each line is wrong on purpose
#pragma clang diagnostic ignored "-Wreturn-type"
#pragma clang diagnostic ignored "-Wvla-cxx-extension"

namespace {

volatile int zero = 0;
volatile long sink = 0;
alignas(8) char bytes[16] = {7, 7, 7, 7};
void* volatile start = bytes;
int* volatile null = nullptr;

enum Colour { Red, Green };
using Flag = const bool;
struct Row {
  int cells[2];
  int next;
} row;

[[gnu::noinline]] int forgets_to_return() {
  if (zero != 0) return 1;
}
[[gnu::noinline, gnu::nonnull]] void takes(int*) {}
[[gnu::noinline, gnu::returns_nonnull]] int* gives() { return null; }

void offend() {
  if (mode("alignment")) sink = *reinterpret_cast<int*>(static_cast<char*>(start) + 1);
  if (mode("array-bounds")) sink = row.cells[zero + 2];
  if (mode("bool")) sink = *static_cast<Flag*>(start);
  if (mode("builtin")) sink = __builtin_ctz(zero);
  if (mode("enum")) sink = *static_cast<Colour*>(start);
  if (mode("float-cast-overflow")) sink = static_cast<int>(1e30 + zero);
  if (mode("integer-divide-by-zero")) sink = (zero + 7) / zero;
  if (mode("nonnull-attribute")) takes(null);
  if (mode("null")) [[maybe_unused]]
    int& nothing = *null;
  if (mode("object-size")) {
    int small = 0;
    [[maybe_unused]] Row& large = *reinterpret_cast<Row*>(&small);
  }
  if (mode("pointer-overflow")) sink = reinterpret_cast<long>(null + (zero + 1));
  if (mode("return")) sink = forgets_to_return();
  if (mode("returns-nonnull-attribute")) gives();
  if (mode("shift-exponent")) sink = 1 << (zero + 40);
  if (mode("signed-integer-overflow")) sink = INT_MAX + (zero + 1);
  if (mode("unreachable")) __builtin_unreachable();
  if (mode("vla-bound")) [[maybe_unused]]
    char none[zero];
}
// NOLINTEND

struct Count {
  std::atomic<int> owners = 1;
  void add() {
    ++owners;
    offend();
  }
  bool remove() { return --owners == 0; }
};

}  // namespace

REFRACE_TARGET(Intrusive<Count>, "undefined");
