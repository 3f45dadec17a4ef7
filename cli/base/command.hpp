// A subcommand. Defining a `Registered<X>` at namespace scope adds X.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace refrace {

// What a command tells the argument parser, which is too slow to compile to include everywhere.
// A callback throws UsageError at a bad value.
class OptionSet {
 public:
  using Take = std::function<void(const std::string&)>;

  // A name without dashes is a positional argument, and required.
  virtual void value(const std::string& name, const std::string& type, const std::string& help,
                     Take take) = 0;
  // One or more values.
  virtual void values(const std::string& name, const std::string& type, const std::string& help,
                      Take take) = 0;
  virtual void flag(const std::string& name, const std::string& help, bool& given) = 0;
  // One that sets `on` to false.
  virtual void flag_off(const std::string& name, const std::string& help, bool& on) = 0;

 protected:
  ~OptionSet() = default;
};

class Command {
 public:
  struct About {
    std::string name;
    std::string summary;
    std::string example;
  };

  virtual ~Command() = default;
  virtual About about() const = 0;
  virtual void declare(OptionSet& options) = 0;
  // `compiler_arguments` is what followed `--`. Returns an ExitStatus.
  virtual int run(const std::vector<std::string>& compiler_arguments) = 0;
};

inline std::vector<std::unique_ptr<Command>>& commands() {
  static std::vector<std::unique_ptr<Command>> all;
  return all;
}

template <class Concrete>
struct Registered {
  Registered() { commands().push_back(std::make_unique<Concrete>()); }
};

}  // namespace refrace
