// What a night's report must say, worked out from the faults that were planted up to then.
#pragma once

#include "readings.hpp"

namespace refrace::test {

struct Planted {
  bool upgrade = false;   // kUpgradeInTwoSteps
  bool race = false;      // kWeakReleaseOnly
  bool slowdown = false;  // kAddedAtomic
};

class Truth {
 public:
  // Takes in the next night. The revision is `commit 0123456789, label TEXT`.
  Reading after(const Planted& planted, const std::string& revision, bool wants_new_baseline);

 private:
  void follow(const std::string& subject, bool is_there, const std::string& tonight,
              const std::string& change = "");
  std::string verdict(bool has_gain) const;

  int night_ = 0;
  std::string last_night_;
  bool baseline_is_slow_ = false;
  std::map<std::string, Entry> entries_;
};

inline bool is_fixed(const Entry& entry) { return entry.status.starts_with("fixed"); }
inline std::string fixed_on(int night) { return "fixed on night " + std::to_string(night); }

}  // namespace refrace::test
