// A recursive lock for any address, which exists only while a thread holds it or waits for it.
#pragma once

namespace refrace::objc {

void enter_monitor(const void* address);
// False if this thread does not hold it.
bool exit_monitor(const void* address) noexcept;

class MonitorGuard {
 public:
  explicit MonitorGuard(const void* address) : address_(address) { enter_monitor(address); }
  MonitorGuard(const MonitorGuard&) = delete;
  MonitorGuard& operator=(const MonitorGuard&) = delete;
  ~MonitorGuard() { exit_monitor(address_); }

 private:
  const void* address_;
};

}  // namespace refrace::objc
