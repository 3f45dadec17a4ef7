// Rust's std::sync::Arc, through rust_arc.rs.
#include <cstddef>
#include <refrace/target.hpp>

using refrace::Payload;
static_assert(sizeof(Payload) == 8 && alignof(Payload) == 8, "as `Value` is in rust_arc.rs");

extern "C" {
Payload* rust_arc_new(std::uint64_t token);
void rust_arc_clone(Payload* strong);
void rust_arc_drop(Payload* strong);
void rust_arc_drop_panicking(Payload* strong);
bool rust_arc_is_unique(Payload* strong);
std::size_t rust_arc_strong_count(Payload* strong);
Payload* rust_arc_downgrade(Payload* strong);
Payload* rust_weak_upgrade(Payload* weak);
void rust_weak_clone(Payload* weak);
void rust_weak_drop(Payload* weak);

void rust_arc_build_payload(void* storage, std::uint64_t token) {
  new (storage) Payload(refrace::Token{token});
}
void rust_arc_destroy_payload(Payload* payload) { payload->~Payload(); }
}

struct RustArc {
  using Strong = refrace::Handle<Payload, rust_arc_clone, rust_arc_drop>;
  using Weak = refrace::Handle<Payload, rust_weak_clone, rust_weak_drop>;

  static Strong make(refrace::Token token) { return Strong(rust_arc_new(token.id)); }
  static Weak downgrade(const Strong& strong) { return Weak(rust_arc_downgrade(strong.get())); }
  static Strong upgrade(const Weak& weak) { return Strong(rust_weak_upgrade(weak.get())); }
  static bool unique(Strong& strong) { return rust_arc_is_unique(strong.get()); }
  static long use_count(const Strong& strong) {
    return static_cast<long>(rust_arc_strong_count(strong.get()));
  }
  static void drop_throwing(Strong strong) { rust_arc_drop_panicking(strong.release()); }
};
REFRACE_TARGET(RustArc, "rust-arc");
