// Concurrency Kit promises that its `mpmc` stack is safe for any number of producers and consumers,
// with entries that are reused. A pop reads the link of an entry that may have left.
//
// The first pop adds 1 to a null pointer, which would end every execution. So targets.json builds
// ck_calls.c without UBSan's check of pointer arithmetic.
#include "ck_calls.h"
#include "common.hpp"

struct CkStack {
  struct Shared {
    ~Shared() {
      while (pop()) continue;
      stack_free(pointers);
    }
    void push(Item item) { stack_push(pointers, new Item(std::move(item))); }
    std::optional<Item> pop() { return unboxed(stack_pop(pointers)); }

    stack* pointers = stack_new();
  };
  using Reference = references::Sequence<Item>;
  static constexpr bool speculative_reads = true;

  static void operations(refrace::Operations<CkStack>& op) {
    op("push", &Shared::push, &Reference::push);
    op("pop", &Shared::pop, &Reference::pop_newest);
  }
};
REFRACE_TARGET(CkStack, "ck-stack");
