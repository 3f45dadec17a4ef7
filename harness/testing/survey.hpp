// Watches one execution of a test, and adds what it shows to the search's knowledge.
#pragma once

#include <vector>

#include "memory/access.hpp"
#include "memory/shadow.hpp"
#include "testing/knowledge.hpp"

namespace refrace {

class Survey {
 public:
  explicit Survey(Knowledge& knowledge) : knowledge_(knowledge) {}

  void begin_execution();
  void thread_started(ThreadId thread, const ThreadName& name);
  // Returns whether it shows something new.
  bool observe(ThreadId thread, const Access& access);

  // These two are for after the execution.
  bool reached_new_code();
  void choose_focus(Random& random);

 private:
  struct Use {
    Site site = 0;
    std::uint32_t thread = 0;
    bool writes = false;
  };
  struct Location {
    Use last;
    Use last_write;
    bool contended = false;
  };
  struct Event {
    std::uint32_t location;
    Site site;
    std::uint32_t thread;
  };

  bool note_pair(Site first, Site second);
  bool note_feature(std::uint64_t feature);

  Knowledge& knowledge_;
  std::vector<ThreadName> names_;                     // in the order of their births
  std::array<std::uint32_t, kThreadSlots> births_{};  // by slot
  Shadow numbers_;                                    // of the locations, from 1
  std::vector<Location> locations_;
  std::vector<Event> events_;
};

}  // namespace refrace
