// Headless Chromium, driven by its DevTools protocol over a pair of descriptors.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/base/process.hpp"

namespace refrace::test {

class Browser {
 public:
  // It keeps its profile in `folder`.
  explicit Browser(const fs::path& folder);

  // Returns the result. Throws std::runtime_error for an error, or after a minute's silence.
  nlohmann::json call(const std::string& method,
                      nlohmann::json parameters = nlohmann::json::object());
  // Returns once it has loaded. A narrow window is a phone's, with a touch screen.
  void open(const fs::path& page, int width, const std::string& colour_scheme);
  // The value of a JavaScript expression, or of the promise that it gives.
  nlohmann::json evaluate(const std::string& expression);
  // By the name that a KeyboardEvent gives it.
  void press(const std::string& key);
  // A finger comes down on the first {x, y}, moves through the others, and lifts.
  void touch(const std::vector<nlohmann::json>& points);
  void wait_until(const std::string& condition);
  std::string screenshot_png();
  // What the last page asked for, and its errors.
  std::vector<nlohmann::json> events(const std::string& method) const;

 private:
  nlohmann::json receive();

  MemoryFile log_;
  std::optional<Descriptor> socket_;
  std::optional<Process> process_;
  std::string unread_;
  std::string session_;
  int last_id_ = 0;
  std::vector<nlohmann::json> events_;
};

}  // namespace refrace::test
