#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <utility>

#include "report/layout.hpp"

namespace refrace {
namespace {

volatile std::sig_atomic_t interruption = 0;
bool line_shown = false;

}  // namespace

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
  if (!live) return fmt::print(stderr, "{}\n", line);
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  fmt::print(stderr, "\r{}\033[K", clipped(line, size.ws_col > 1 ? size.ws_col - 1 : kColumns));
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
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace refrace
