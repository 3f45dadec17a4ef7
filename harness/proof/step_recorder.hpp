// Turns what the running thread does into the footprint of its move.
#pragma once

#include <vector>

#include "proof/locations.hpp"
#include "proof/reduced_path.hpp"
#include "sched/step_watcher.hpp"

namespace refrace {

class StepRecorder {
 public:
  explicit StepRecorder(LocationTable& table) : table_(table) {}

  void begin_execution();
  void begin_move(ThreadId thread, std::uint32_t place);
  // So far, and without a call that has begun since the last act.
  const Footprint& footprint() const { return made_; }
  Footprint end_move();
  const HeapBlocks& blocks() const { return blocks_; }

  void add(const Footprint& more);
  void add(Facility facility, bool writes);
  void add(const volatile void* address, std::size_t size, bool writes);
  Footprint of_write_to(const volatile void* address, std::size_t size);
  void add_atomic(const Access& access, bool with_weak_memory);
  // One that every later move comes after.
  void add_settled_write(const Access& access);
  void add_drain() { add_drain_of(thread_); }
  void add_drain_of(ThreadId thread);
  void add_freed_blocks(std::size_t size, bool changes);
  void begin_call() { call_has_begun_ = true; }
  void end_call(bool is_judged);

  void allocated(ThreadId thread, const volatile void* block, std::size_t size, bool in_move);
  void freed(std::size_t size, bool in_move);
  // Whether some schedule of these moves could allocate a block after one of its size was freed.
  bool heap_could_be_reused() const;

  // How many of the newest old values this load need not be given, since the search also runs it
  // before the writes that replaced them. `past` is its thread's.
  std::uint32_t needless_old_values(const Access& load, const Past& past) const;
  // Whether a value from before the last `kept` writes may be both allowed and needed.
  bool needs_older_value(const Access& load, const Past& past, std::uint32_t kept) const;

 private:
  struct Write {
    const volatile void* address;
    std::uint32_t place;
    ThreadId thread;
    bool is_seq_cst;
    bool is_buffered;  // by x86, which has not drained it at once
    bool for_x86;
  };
  // A bit for each size, which several share.
  struct HeapUse {
    std::uint64_t allocated = 0;
    std::uint64_t freed = 0;
  };

  void add_weak_read(const Access& access);

  LocationTable& table_;
  HeapBlocks blocks_;
  Footprint made_;
  ThreadId thread_ = 0;
  std::uint32_t place_ = 0;
  bool call_has_begun_ = false;

  std::vector<Write> writes_;
  ThreadMask with_buffered_stores_ = 0;
  bool met_x86_ = false;
  bool met_seq_cst_fence_ = false;
  bool met_stale_load_ = false;

  std::array<HeapUse, kMostReducedThreads> heap_uses_;  // in moves
  std::uint64_t sizes_freed_ = 0;
  bool allocated_after_free_ = false;
};

}  // namespace refrace
