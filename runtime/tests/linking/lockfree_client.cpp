// Nothing but its use of LockFree says which C library this needs.
#include <refrace/runtime/objc_arc.h>

#include <refrace/runtime/runtime.hpp>

int main() {
  using R = refrace::rt::Runtime<refrace::rt::LockFree>;
  R::ClassRegistry classes;
  objc_release(R::alloc(classes.define({.name = "X"})));
}
