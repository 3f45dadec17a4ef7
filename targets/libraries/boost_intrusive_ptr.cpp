#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <refrace/target.hpp>

struct BoostIntrusivePtr {
  struct Node : boost::intrusive_ref_counter<Node>, refrace::Payload {
    explicit Node(refrace::Token token) : Payload(token) {}
  };
  using Strong = boost::intrusive_ptr<Node>;
  static constexpr bool keeps_on_self_move = true;
  static constexpr bool survives_bad_alloc = true;

  static Strong make(refrace::Token token) { return {new Node(token)}; }
  static long use_count(const Strong& strong) { return strong->use_count(); }
};
REFRACE_TARGET(BoostIntrusivePtr, "boost-intrusive-ptr");
