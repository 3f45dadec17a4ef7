// The shared library's half of hidden_client.cpp.
#include "library.hpp"

namespace rt = refrace::rt;

template <class C>
Addresses Library<C>::addresses() {
  return addresses_here<C>();
}

template <class C>
void Library<C>::use(rt::Object* x, rt::Object* value) {
  rt::Runtime<C>::autorelease(x);
  rt::Runtime<C>::set_associated(rt::make_tagged(1, 0), nullptr, value, rt::Policy::Assign);
}

template struct Library<rt::LockFree>;
template struct Library<rt::Spinlock>;
