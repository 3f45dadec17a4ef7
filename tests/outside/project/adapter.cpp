#include <refrace/target.hpp>

#include "counts.h"

namespace {

struct Block {
  refrace::Payload* payload;
  Counts counts = {1, 1, 0};
};

void retain_weak(Block* block) { counts_retain_weak(&block->counts); }

void release_weak(Block* block) {
  if (counts_release_weak(&block->counts) != 0) delete block;
}

void retain(Block* block) { counts_retain(&block->counts); }

void release(Block* block) {
  if (counts_release(&block->counts) == 0) return;
  delete block->payload;
  release_weak(block);
}

struct Counted {
  using Strong = refrace::Handle<Block, retain, release>;
  using Weak = refrace::Handle<Block, retain_weak, release_weak>;

  static Strong make(refrace::Token token) {
    return Strong(new Block{new refrace::Payload(token)});
  }
  static refrace::Payload& payload(const Strong& strong) { return *strong->payload; }
  static Weak downgrade(const Strong& strong) {
    if (strong.get() != nullptr) retain_weak(strong.get());
    return Weak(strong.get());
  }
  static Strong upgrade(const Weak& weak) {
    const bool is_alive = weak.get() != nullptr && counts_upgrade(&weak->counts) != 0;
    return Strong(is_alive ? weak.get() : nullptr);
  }
};

}  // namespace

REFRACE_TARGET(Counted, "counts");
