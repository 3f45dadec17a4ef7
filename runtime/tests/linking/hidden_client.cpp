// Built with -fvisibility=hidden, and still shares all of the runtime's state with a library.
#include <cassert>

#include "library.hpp"

namespace rt = refrace::rt;

template <class C>
static void check() {
  using R = rt::Runtime<C>;
  assert(Library<C>::addresses() == addresses_here<C>());
  typename R::ClassRegistry classes;
  rt::Class* cls = classes.define({.name = "X"});
  rt::Object* x = R::alloc(cls);
  const typename R::Weak weak(x);
  R::run_loop_turn([&] { Library<C>::use(x, cls); });
  assert(!weak.load());
  assert(R::get_associated(rt::make_tagged(1, 0), nullptr) == cls);
}

int main() {
  check<rt::LockFree>();
  check<rt::Spinlock>();
}
