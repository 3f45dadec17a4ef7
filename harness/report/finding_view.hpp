// A finding in words: all that a report shows of it, with no need of a worker or of the table of
// operations. A campaign stores it, and draws it on a later day.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace refrace {

struct Finding;
struct Observed;

// The set-up, a thread or a destructor's script.
struct Listing {
  struct Line {
    std::string op;
    std::string outcome;  // "=> obj1", "(under way)" or nothing
  };
  std::string title;
  bool is_thread = false;
  std::vector<Line> lines;
};

// One line of an interleaving.
struct Moment {
  enum class Kind : std::uint8_t { Operation, Destructor, Step, Remark, Failure, Gap };
  Kind kind{};
  std::uint32_t thread = 0;  // 0 is the main thread; a Gap has none. See FindingView::lanes
  std::uint32_t depth = 0;   // of the calls and destructors that it is inside
  std::string text;
  std::string place;  // "counted.cpp:15"
};

struct Backtrace {
  struct Frame {
    std::string place;
    std::string function;
  };
  std::string title;  // "freed in thread 2"
  std::vector<Frame> frames;
};

struct FindingView {
  // A moment's thread is the name of one of a program's, or this much more than an index of
  // `lanes`.
  static constexpr std::uint32_t kFirstNamedLane = 1000;

  std::string kind;
  std::string cause;
  std::string conditions;  // "memory profile, weak memory"
  std::vector<Listing> program;
  std::vector<Moment> interleaving;
  std::vector<Backtrace> backtraces;
  std::vector<std::string> last_words;
  std::string note;
  std::string doubt;               // why it is unconfirmed, if it is
  std::string log;                 // the end of the worker's, only where there is nothing better
  std::string test;                // its name, if this is a test's. `program` then has the schedule
  std::vector<std::string> lanes;  // the threads that the target has started

  // "main", "thread 2" or "thread 1.2".
  std::string lane_name(std::uint32_t thread) const;
  // "Program" or "Schedule".
  const char* program_heading() const { return test.empty() ? "Program" : "Schedule"; }
};

FindingView view_of(const Finding& finding);
std::vector<Listing> listings_of(const Observed& observed);
std::vector<Moment> interleaving_of(const Finding& finding, std::vector<std::string>& lanes);
// "The two accesses" or "Where".
std::string backtraces_heading(const FindingView& view);

// Its text is made printable, so that the JSON can be dumped.
void to_json(nlohmann::ordered_json& json, const FindingView& view);
// Throws nlohmann::json::exception if a part is missing or of the wrong type.
void from_json(const nlohmann::ordered_json& json, FindingView& view);

}  // namespace refrace
