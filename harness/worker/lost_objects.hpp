// Finds the leaks of a `deferred` target, whose objects may rightly outlive their execution. One is
// lost if it is still alive once its threads have exited, the library has been through many more
// releases than any batch holds, and the process has shut down.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "program/ops_file.hpp"
#include "protocol/record.hpp"

namespace refrace {

class Session;

class LostObjects {
 public:
  LostObjects(Session& session, Record& record, Execution& execution)
      : session_(session), record_(record), execution_(execution) {}

  void note_program(const Program& program, std::string_view text);
  void note_execution(const Conditions& conditions);
  // Whether some objects have waited for long, or take much room.
  bool is_due() const;
  // Ends the job if it finds a leak. Else returns whether it has had the session run other
  // programs.
  bool follow_up();

 private:
  // A run that left objects alive.
  struct Suspect {
    std::shared_ptr<const std::string> text;
    Conditions conditions;
    Schedule schedule;
    std::uint64_t execution = 0;  // how many the worker had made by then
    bool shuffles = false;        // its repeats take random schedules
  };
  using Suspects = std::map<RunNumber, Suspect>;
  // Of further releases.
  struct Chances {
    std::uint64_t objects;  // for each thread, both on threads that last and on those that exit
    std::int64_t most_heap;
  };

  void forget_the_cleared(Suspects& suspects) const;
  void try_again(const Suspect& suspect, std::int64_t heap_before);
  void repeat(const Suspect& suspect, bool real_threads, std::uint32_t times,
              std::int64_t most_heap, Suspects* tries);
  void give_chances(Chances chances, const std::function<bool()>& is_settled,
                    const std::function<void(bool real_threads)>& between = {});
  void forget_those_freed_at_shutdown(std::initializer_list<Suspects*> all);
  [[noreturn]] void report(const Suspect& suspect, ObjectId object);

  Session& session_;
  Record& record_;
  Execution& execution_;
  std::shared_ptr<const std::string> text_;
  std::uint32_t most_threads_ = 1;
  Suspects suspects_;
  std::uint64_t patience_ = 512;  // in executions
  std::int64_t heap_when_clear_ = 0;
  OpsFile tried_;  // the program of the suspect that is being repeated
};

}  // namespace refrace
