// An adapter tells refrace how to use a reference-counted type. This one runs as it is:
//
//   refrace check THIS_FILE.cpp
//
// Replace std::shared_ptr with your own type. Whatever its code needs goes after `--`:
//
//   refrace check THIS_FILE.cpp -- -Iinclude src/my_ptr.cpp
#include <memory>
#include <refrace/target.hpp>

struct MyPointer {
  // Required: an owning handle. It is empty when default-constructed, can be copied and moved, and
  // converts to bool. For a C library, use refrace::Handle<T, ref_function, unref_function>.
  using Strong = std::shared_ptr<refrace::Payload>;

  // Required: a new object that holds a refrace::Payload, built from the token. The Payload tells
  // refrace when the object dies. It can be a member or a base of your class.
  static Strong make(refrace::Token token) { return std::make_shared<refrace::Payload>(token); }

  // Needed only when *strong is not the Payload itself.
  static refrace::Payload& payload(const Strong& strong) { return *strong; }

  // The rest is optional: refrace generates operations for the members that it finds. Delete what
  // your type does not have.

  // A handle that does not keep the object alive. `upgrade` gives an empty handle once it is dead.
  using Weak = std::weak_ptr<refrace::Payload>;
  static Weak downgrade(const Strong& strong) { return strong; }
  static Strong upgrade(const Weak& weak) { return weak.lock(); }

  // Compared with the true number of owners while no other operation is under way.
  static long use_count(const Strong& strong) { return strong.use_count(); }

  // A cell that several threads load and store at once:
  //   using Slot = AtomicPtr<refrace::Payload>;
  //   static Strong load(Slot& slot) { return slot.load(); }
  //   static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  //   static bool compare_exchange(Slot& slot, Strong& expected, Strong desired) { ... }
  //
  // A test for the only handle, after which the caller may write to the object:
  //   static bool unique(Strong& strong) { return strong.unique(); }
  //
  // If the counting is in assembly, or in a library that you cannot rebuild:
  //   static constexpr bool prebuilt = true;
};

// The name appears in reports, and is the folder that reproducers go to.
REFRACE_TARGET(MyPointer, "my-ptr");
