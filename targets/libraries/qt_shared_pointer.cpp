#include <QtCore/QSharedPointer>

#include "shared_from_this.hpp"

struct QtPointers {
  struct Node : virtual VirtualBase, QEnableSharedFromThis<Node>, refrace::Payload {
    explicit Node(refrace::Token token) : Payload(token) {}
  };
  using Strong = QSharedPointer<Node>;
  using Weak = QWeakPointer<Node>;

  // Not survives_bad_alloc, which Qt does not promise.
  static constexpr bool keeps_on_self_move = true;

  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
  static Weak downgrade(const Strong& strong) { return strong; }
  static Strong upgrade(const Weak& weak) { return weak.toStrongRef(); }

  static Strong upgrade_converted(const Weak& weak) {
    const QWeakPointer<VirtualBase> base = weak;
    return base.toStrongRef().dynamicCast<Node>();
  }
  static Strong retain_this(refrace::Payload& payload) {
    return static_cast<Node&>(payload).sharedFromThis();
  }
};
REFRACE_TARGET(QtPointers, "qt-shared-pointer");
