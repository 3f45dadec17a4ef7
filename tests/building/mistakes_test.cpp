// What `refrace check` says of an adapter's mistakes. Each test compiles once, and expects every
// line of the answer, so what it does not list has been accepted.
#include <sstream>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

class Mistakes : public CommandTest {
 protected:
  // `members` begins on line 2, and defines `Adapter`.
  Words mistakes_in(const std::string& members) const {
    write("adapter.cpp",
          "#include <refrace/target.hpp>" + members + "\nREFRACE_TARGET(Adapter, \"a\");\n");
    const Finished run = check("adapter.cpp", 1, {"--profile", "memory"});
    EXPECT_TRUE(refuses(run, "does not compile:\n"));
    Words lines;
    std::istringstream stream(run.err.substr(run.err.find('\n') + 1));
    for (std::string line; std::getline(stream >> std::ws, line);) lines.push_back(line);
    return lines;
  }

  static testing::Matcher<std::string> misspelt(const std::string& name, const std::string& known) {
    return StartsWith("unknown member `" + name + "`: did you mean `" + known + "`?");
  }

  static testing::Matcher<std::string> wrong(const std::string& name, int line,
                                             const std::string& words) {
    return StartsWith("operation `" + name + "` (adapter.cpp:" + std::to_string(line) +
                      "): " + words);
  }
};

TEST_F(Mistakes, AMisspeltMemberIsNamedWithTheKnownOneAndHelpersPass) {
  const Words said = mistakes_in(R"(
    void count(refrace::Payload*);
    template <class T> struct Base {
      using Strong = refrace::Handle<T, count, count>;
      static Strong make(refrace::Token);
      static constexpr bool speculative_read = true;
      static void colect();
     protected:
      static void notfy();
    };
    struct Secret { static void useCount(); static void promot(); };
    struct Adapter : Base<refrace::Payload>, private Secret {
      template <class S> static bool compare_exchage(S&);
      static bool compare_exchage(int);
      static bool compare_exchage_wek();
      struct Weakk {};
      static Weakk downgrade(const Strong&);
      enum { max_guard = 2 };
      static void Operations();
      using Secret::useCount;
      static void laod();

      static void push(), pop(), find(), insert(), erase(), assign(), size(), take(), wake(),
          lock(), stored(), restore(), project(), shared(), local(), guard(), release();
      struct Key; struct Item; struct Map; struct Node; struct Shard; struct String; struct Slots;
      struct Store; struct Locale;
      using Payload = refrace::Payload;
      static inline int upgrades = 0;
     private:
      using Base::colect;
      static void upgrad();
    };)");
  EXPECT_THAT(
      said, ElementsAre(misspelt("compare_exchage", "compare_exchange"),
                        misspelt("compare_exchage_wek", "compare_exchange_weak"),
                        misspelt("Weakk", "Weak"), misspelt("max_guard", "max_guards"),
                        misspelt("Operations", "operations"), misspelt("useCount", "use_count"),
                        misspelt("laod", "load"), misspelt("speculative_read", "speculative_reads"),
                        StartsWith("`downgrade` and `upgrade` need a type")));
}

TEST_F(Mistakes, AWrongSignatureNamesItsOperation) {
  const Words said = mistakes_in(R"x(
    using refrace::Item; using refrace::Number;
    struct Adapter {
      struct Shared {}; struct Reference {}; struct Local { Local(Shared&); };
      static void operations(refrace::Operations<Adapter>& op) {
        op("right", [](Shared&, Item) {}, [](Reference&, Item) {});
        op("push", [](Shared&, int) {});
        op("push_too", [](Shared&, int) {}).may_fail();
        op("pop", [](Shared&, Item&) { return true; });
        op("peek", [](Shared&) { return std::optional<double>(); });
        op("many", [](Shared&, Number, Number, Number, Number) {});
        op("generic", [](auto&) {});
        op("copy", [](Shared) {});
        op("late", [](Shared&, Item, Local&) {});
        op("put", [](Shared&, Item) {}, [](Reference&) {});
        op(  // "other", (
            "get", [](Shared&) { return true; }, [](Reference&) { return Item(); });
        const char* name = "built";
        op(name, [](Shared&, char) {});
      }
    };)x");
  EXPECT_THAT(said,
              ElementsAre(wrong("push", 7, "`int` cannot be a parameter. Use refrace::Item"),
                          wrong("push_too", 8, "`int` cannot be a parameter"),
                          wrong("pop", 9, "`refrace::Item &` cannot be a parameter. Take it by"),
                          wrong("peek", 10, "`std::optional<double>` cannot be a result"),
                          wrong("many", 11, "it may take at most three parameters"),
                          wrong("generic", 12, "its callable must be a function"),
                          wrong("copy", 13, "it must take `Shared&`"),
                          wrong("late", 14, "`Local` must be taken as `Local&`, just after"),
                          wrong("put", 15, "its second callable must take `Reference&`"),
                          wrong("get", 16, "its second callable must have the same result"),
                          StartsWith("the operation at adapter.cpp:19: `char` cannot be")));
}

TEST_F(Mistakes, AWrongModifierNamesTheOperationAtTheStartOfItsChain) {
  const Words said = mistakes_in(R"x(
    struct Adapter {
      struct Shared {}; struct Reference {};
      static void operations(refrace::Operations<Adapter>& op) {
        op("pop", [](Shared&) { return sizeof(")") + ')' + sizeof R"(")" > 1'0; /* ( */ })
            .one_thread("consumer")
            .accepts([](Reference&) { return true; });
        op("take", [](Shared&) {}).lock_free().waits_until([](int) { return true; }, "pop");
        op("clear", [](Shared&) {}).may_fail();
      }
    };)x");
  EXPECT_THAT(said, testing::UnorderedElementsAre(wrong("pop", 7, "`accepts` must be"),
                                                  wrong("take", 8, "`waits_until` needs"),
                                                  wrong("clear", 9, "`may_fail` needs a result")));
}

}  // namespace
}  // namespace refrace::test
