// llvm-cov does not know the lines of a template that nothing instantiates. scripts/coverage.sh
// compiles this, and never runs it, to have those lines counted as not reached.
#include <refrace/runtime/arc.hpp>
#include <refrace/runtime/box.hpp>
#include <refrace/runtime/bridge.hpp>
#include <refrace/runtime/runtime.hpp>

namespace refrace::rt {

template class Objects<LockFree>;
template class Ownership<LockFree>;
template class WeakVariables<LockFree>;
template class Slots<LockFree>;
template class Associations<LockFree>;
template class Pools<LockFree>;
template class Properties<LockFree>;
template class Messages<LockFree>;
template class ClassRegistry<LockFree>;
template class Bridge<LockFree>;
template class TypeRegistry<LockFree>;
template class Strong<LockFree>;
template class Weak<LockFree>;
template class Unowned<LockFree>;
template class Slot<LockFree>;
template class PoolScope<LockFree>;
template class Box<int>;
template class Shared<int, detail::ArcCounts<LockFree>>;
template class SharedWeak<int, detail::ArcCounts<LockFree>>;
template class ArcSlot<int, LockFree>;
template int& Strong<LockFree>::as<int>() const;

}  // namespace refrace::rt
