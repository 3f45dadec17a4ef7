#include "host.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <refrace/runtime/c_types.hpp>
#include <refrace/runtime/runtime.hpp>

namespace {

namespace rt = refrace::rt;
using R = rt::Runtime<rt::REFRACE_OBJC_VARIANT>;

std::atomic<long> live_objects{0};
rt::Class* item_class = nullptr;
refrace_id current = nullptr;

struct Item {
  explicit Item(long initial) : value(initial) { ++live_objects; }
  ~Item() {
    value = -1;  // a write, for TSan to set against every reader
    --live_objects;
  }
  long value;
};

// Clang emits neither objc_loadWeak nor objc_retainAutorelease for the clients.
void call_the_rest_directly() {
  void* pool = objc_autoreleasePoolPush();
  refrace_id x = host_new(1);
  refrace_id weak = nullptr;
  CHECK(objc_storeWeak(&weak, x) == x && objc_loadWeak(&weak) == x);
  CHECK(objc_retainAutorelease(x) == x && R::retain_count(x) == 3);
  objc_release(x);
  objc_autoreleasePoolPop(pool);
  CHECK(objc_loadWeak(&weak) == nullptr);
  objc_destroyWeak(&weak);
  for (auto* function :
       {objc_retain, objc_autorelease, objc_autoreleaseReturnValue, objc_retainAutorelease,
        objc_retainAutoreleaseReturnValue, objc_retainAutoreleasedReturnValue}) {
    CHECK(function(nullptr) == nullptr);
  }
  objc_release(nullptr);
}

void an_unclaimed_result_lives_until_the_pop() {
  void* pool = objc_autoreleasePoolPush();
  current = return_new(9);
  claim_from_a_c_getter();
  CHECK(live_objects == 1);
  current = return_new(10);
  CHECK(host_value(current) == 10 && objc_unsafeClaimAutoreleasedReturnValue(current) == current);
  CHECK(live_objects == 2);
  objc_autoreleasePoolPop(pool);
  CHECK(live_objects == 0);
}

}  // namespace

HostObject host_current() { return current; }
HostObject host_new(long value) { return R::emplace<Item>(item_class, value); }
long host_value(HostObject x) { return rt::fields<Item>(x).value; }
long host_live_objects() { return live_objects; }
long host_pooled_count() { return static_cast<long>(R::pooled_count()); }

void host_race(int threads, void (*body)(int)) {
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int i = 0; i < threads; ++i) running.emplace_back(body, i);
}

const char* host_fatal_message(void (*body)()) {
  struct Fatal {};
  static std::string message;
  message.clear();
  const rt::FatalHandler previous = rt::set_fatal_handler([](rt::Cause, const char* text) {
    message = text;
    throw Fatal();
  });
  try {
    body();
  } catch (const Fatal&) {
    CHECK(!message.empty());
  }
  rt::set_fatal_handler(previous);
  return message.c_str();
}

unsigned long host_register_type(const char* name) {
  return rt::c_types<R::Config>().register_type({.name = name});
}

void host_check(int passed, const char* condition, const char* file, int line) {
  if (passed != 0) return;
  std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  std::abort();
}

int main() {
  R::ClassRegistry classes;
  item_class = classes.define_for<Item>("Item");
  run_objc_tests();
  run_class_tests();
  run_manual_tests();
  run_objcxx_tests();
  call_the_rest_directly();
  an_unclaimed_result_lives_until_the_pop();
  CHECK(live_objects == 0 && R::pooled_count() == 0);
}
