// The person at the other end: Ctrl-C, progress and remarks. All of it goes to standard error.
#pragma once

#include <string>
#include <string_view>
#include <system_error>

namespace refrace {

// From now on a write that fails returns an error, and ends nothing.
void survive_failed_writes();
// Why some of the standard output was lost, if it was. A reader that left, as `head` does, lost
// nothing that it wanted.
std::error_code lost_output();

// From now on SIGINT, SIGTERM and SIGHUP only set the flag below.
void catch_interruptions();
bool interrupted();

// On a terminal, rewrites one line; elsewhere, adds a line now and then.
void show_progress(const std::string& line);
void clear_progress();

void print_aside(std::string_view text);
// One line, with the command's name in front.
void remark(std::string_view text);
// To standard output.
void print_result_text(std::string_view text);

enum class Tone : bool { Good, Bad };
// The same, and on a terminal with the verdict in colour and the headings bold, unless NO_COLOR is
// set.
void print_report(std::string_view text, Tone tone);

}  // namespace refrace
