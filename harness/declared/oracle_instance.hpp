// One live state of the oracle's, with its Locals and with objects that stand in for the program's.
#pragma once

#include <map>

#include "declared/oracle.hpp"

namespace refrace {

class Oracle::Instance {
 public:
  // `number` differs for each in the process.
  Instance(Execution& execution, std::uint64_t number);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  // Nothing if it lacks a handle. For one that `accepts`, the one word says whether it does.
  std::optional<Words> call(const Request& request, const Words& claimed);
  bool is_ready(const Request& request);
  void release(ObjectId object);

 private:
  void* local_of(ThreadId thread);
  // Makes the object, if there has been none. Null if it was released.
  const void* handle_of(ObjectId object);
  ObjectId keep(void* strong);
  std::optional<Words> call_once(const Request& request, const Words& claimed);

  Execution& execution_;
  std::uint64_t number_;
  void* registration_ = nullptr;  // the adapter's Thread
  void* reference_ = nullptr;
  void* shared_ = nullptr;  // beside a Reference, only to build Locals from
  std::map<ThreadId, void*> locals_;
  std::map<ObjectId, void*> handles_;  // null once released
};

}  // namespace refrace
