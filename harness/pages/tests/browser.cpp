#include "pages/tests/browser.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <boost/beast/core/detail/base64.hpp>
#include <map>

#include "pages/markup.hpp"

namespace refrace::test {

using Json = nlohmann::json;

Browser::Browser(const fs::path& folder) {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  socket_.emplace(ends[0], "socketpair");
  const Descriptor theirs(ends[1], "socketpair");
  const timeval patience{.tv_sec = 60};
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

  // The shell gives Chromium the two descriptors that it expects.
  Launch launch{
      .arguments = {"sh", "-c", "exec chromium \"$@\" 3<&1 4>&1 1>&2", "sh", "--headless",
                    "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
                    "--disable-background-networking", "--disable-component-update",
                    "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
                    "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + folder.string()},
      .descriptors = {{STDOUT_FILENO, ends[1]}, {STDERR_FILENO, log_.descriptor()}}};
  if (geteuid() == 0) launch.arguments.emplace_back("--no-sandbox");
  process_.emplace(launch);

  call("Browser.grantPermissions",
       {{"permissions", {"clipboardReadWrite", "clipboardSanitizedWrite"}}});
  const Json tab = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ = call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}})["sessionId"];
  for (const char* domain : {"Page", "Network", "Runtime", "Log"}) {
    call(std::string(domain) + ".enable");
  }
}

Json Browser::receive() {
  std::array<char, 65536> buffer{};
  while (unread_.find('\0') == std::string::npos) {
    const ssize_t size = read(socket_->number(), buffer.data(), buffer.size());
    if (size <= 0) throw std::runtime_error("Chromium does not answer:\n" + log_.tail(2000));
    unread_.append(buffer.data(), size);
  }
  Json message = Json::parse(unread_.c_str());
  unread_.erase(0, unread_.find('\0') + 1);
  if (message.contains("method")) events_.push_back(message);
  return message;
}

Json Browser::call(const std::string& method, Json parameters) {
  Json request = {{"id", ++last_id_}, {"method", method}, {"params", std::move(parameters)}};
  if (!session_.empty()) request["sessionId"] = session_;
  const std::string text = request.dump();
  send(socket_->number(), text.c_str(), text.size() + 1, MSG_NOSIGNAL);
  Json reply = receive();
  while (reply.value("id", 0) != last_id_) reply = receive();
  if (reply.contains("error") || reply["result"].contains("exceptionDetails")) {
    throw std::runtime_error(text + " gave " + reply.dump());
  }
  return reply["result"];
}

void Browser::open(const fs::path& page, int width, const std::string& colour_scheme) {
  const bool is_phone = width < 600;
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", is_phone}});
  call("Emulation.setTouchEmulationEnabled", {{"enabled", is_phone}});
  call("Emulation.setEmulatedMedia",
       {{"features", {{{"name", "prefers-color-scheme"}, {"value", colour_scheme}}}}});
  events_.clear();
  call("Page.navigate", {{"url", "file://" + url_encoded(page.string())}});
  while (events("Page.loadEventFired").empty()) receive();
}

Json Browser::evaluate(const std::string& expression) {
  return call("Runtime.evaluate", {{"expression", expression},
                                   {"returnByValue", true},
                                   {"awaitPromise", true},
                                   {"userGesture", true}})["result"]["value"];
}

void Browser::press(const std::string& key) {
  const std::map<std::string, int> codes = {{"Tab", 9},        {"Enter", 13},     {"PageUp", 33},
                                            {"PageDown", 34},  {"End", 35},       {"Home", 36},
                                            {"ArrowLeft", 37}, {"ArrowRight", 39}};
  for (const char* type : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent", {{"type", type},
                                    {"key", key},
                                    {"windowsVirtualKeyCode", codes.at(key)},
                                    {"text", key == "Enter" ? "\r" : ""}});
  }
}

void Browser::touch(const std::vector<Json>& points) {
  for (const Json& point : points) {
    call("Input.dispatchTouchEvent",
         {{"type", &point == points.data() ? "touchStart" : "touchMove"},
          {"touchPoints", Json::array({point})}});
  }
  call("Input.dispatchTouchEvent", {{"type", "touchEnd"}, {"touchPoints", Json::array()}});
}

void Browser::wait_until(const std::string& condition) {
  evaluate("new Promise(done => { const poll = () => (" + condition +
           ") ? done() : setTimeout(poll, 20); poll(); })");
}

std::string Browser::screenshot_png() {
  Json area = call("Page.getLayoutMetrics")["cssContentSize"];
  area["scale"] = 1;
  const std::string encoded =
      call("Page.captureScreenshot", {{"clip", area}, {"captureBeyondViewport", true}})["data"];
  std::string png(encoded.size(), '\0');
  png.resize(
      boost::beast::detail::base64::decode(png.data(), encoded.data(), encoded.size()).first);
  return png;
}

std::vector<Json> Browser::events(const std::string& method) const {
  std::vector<Json> chosen = events_;
  std::erase_if(chosen, [&](const Json& event) { return event["method"] != method; });
  return chosen;
}

}  // namespace refrace::test
