// refrace prove adapter.cpp --ops 4
// With `-- -DWEAK_HAZARD` a hazard may be published too late, which two pops show.
#include <refrace/target.hpp>

#include "stack.hpp"

struct Stack {
  using Shared = TreiberStack<refrace::Item, 5>;
  using Reference = std::vector<refrace::Item>;

  static void operations(refrace::Operations<Stack>& op) {
    op("push", &Shared::push,
       [](Reference& items, refrace::Item item) { items.push_back(std::move(item)); });
    op(
        "pop", [](Shared& stack, refrace::ThreadId thread) { return stack.pop(thread); },
        [](Reference& items, refrace::ThreadId) -> std::optional<refrace::Item> {
          if (items.empty()) return std::nullopt;
          refrace::Item item = std::move(items.back());
          items.pop_back();
          return item;
        });
  }
};
REFRACE_TARGET(Stack, "treiber-stack");
