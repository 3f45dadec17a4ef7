#include "cli/base/terminal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "text/layout.hpp"

namespace refrace {
namespace {

volatile std::sig_atomic_t interruption = 0;
bool line_shown = false;
int output_error = 0;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool takes_colour(int descriptor) {
  return isatty(descriptor) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

}  // namespace

void survive_failed_writes() {
  // Our children inherit this, so that the limit is no crash of a target's either.
  std::signal(SIGXFSZ, SIG_IGN);
  // They do not inherit a handler, and the pipes of a `build` command may rely on the signal.
  std::signal(SIGPIPE, [](int) {});
  // Else the next file that we open would get what is printed.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

std::error_code lost_output() {
  return {output_error == EPIPE ? 0 : output_error, std::generic_category()};
}

void catch_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int) { interruption = 1; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
}

bool interrupted() { return interruption != 0; }

void show_progress(const std::string& line) {
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  static const bool live = isatty(STDERR_FILENO) != 0;
  static Clock::time_point last = Clock::now();
  if (Clock::now() - last < (live ? 100ms : 5000ms) && (line_shown || !live)) return;
  last = Clock::now();
  if (!live) return print_aside(line + "\n");
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const std::string fitted = clipped(line, size.ws_col > 1 ? size.ws_col - 1 : kColumns);
  std::fputs(fmt::format("\r{}\033[K", fitted).c_str(), stderr);
  line_shown = true;
}

void clear_progress() {
  if (std::exchange(line_shown, false)) std::fputs("\r\033[K", stderr);
}

void print_aside(std::string_view text) {
  clear_progress();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void remark(std::string_view text) { print_aside(fmt::format("refrace: {}\n", text)); }

void print_result_text(std::string_view text) {
  clear_progress();
  if (output_error != 0) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    output_error = errno;
  }
}

void print_report(std::string_view text, Tone tone) {
  if (!takes_colour(STDOUT_FILENO)) return print_result_text(text);
  std::string coloured;
  std::string_view style = tone == Tone::Good ? "1;32" : "1;31";
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    const bool stands_out = !line.empty() && line[0] != ' ';
    // The verdict ends at the first line that is blank or indented.
    if (!stands_out) style = "1";
    coloured += stands_out ? fmt::format("\033[{}m{}\033[0m\n", style, line) : line + "\n";
  }
  print_result_text(coloured);
}

}  // namespace refrace
