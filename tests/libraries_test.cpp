// The built-in targets for real libraries, of which most are optional.
#include <map>
#include <sstream>

#include "tests/known_bugs.hpp"

namespace refrace::test {
namespace {

using Libraries = KnownBugTest;

// For a bug that the version on this system may or may not have.
testing::AssertionResult is_clean_or_finds(const Finished& run, const std::string& kind) {
  return run.status == 0 ? testing::AssertionSuccess() : finds(run, kind);
}

TEST_F(Libraries, AllAreAvailable) {
  const Finished run = refrace({"targets"});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(run.out, testing::Not(testing::HasSubstr("unavailable")));
}

TEST_F(Libraries, ThoseWithNoKnownBugAreClean) {
  for (const char* target :
       {"std-shared-from-this", "std-atomic-load", "libcxx-shared-ptr", "boost-shared-ptr",
        "boost-atomic-shared-ptr", "boost-intrusive-ptr", "qt-shared-pointer", "glib-object"}) {
    EXPECT_TRUE(exits(check(target, 3000), 0)) << target;
  }
}

TEST_F(Libraries, LibcxxsAtomicsAreCleanButForAliases) {
  EXPECT_TRUE(exits(check("libcxx-atomic-load", 3000, {"--without", "alias"}), 0));
  EXPECT_TRUE(is_clean_or_finds(check("libcxx-atomic-load", 3000), "wrong-result"));
}

TEST_F(Libraries, RustsArcIsCleanButForUnwinding) {
  EXPECT_TRUE(exits(check("rust-arc", 3000, {"--without", "drop_throwing"}), 0));
  EXPECT_TRUE(is_clean_or_finds(check("rust-arc", 3000), "leak"));
}

TEST_F(Libraries, ToggleReferencesAreCleanButForTheirDeadlock) {
  const Median median{6200};
  EXPECT_TRUE(exits(check("glib-toggle-ref", median.for_twin(), {"--without", "load_weak"}), 0));
  const Finished version = run_process({.arguments = {"pkg-config", "--modversion", "glib-2.0"}});
  ASSERT_TRUE(exits(version, 0));
  if (!version.out.starts_with("2.74.")) GTEST_SKIP() << "this is not GLib 2.74";
  expect_bug("glib-toggle-ref", "deadlock", median);
}

struct Reproducer {
  std::string path, kind;
};

// The names in corpus/libraries start with TARGET.KIND.
std::map<std::string, std::vector<Reproducer>> reproducers_by_target() {
  std::map<std::string, std::vector<Reproducer>> targets;
  for (const auto& file : fs::directory_iterator(source("corpus/libraries"))) {
    std::istringstream name(file.path().filename());
    std::string target, kind;
    std::getline(std::getline(name, target, '.'), kind, '.');
    targets[target].push_back({file.path(), kind});
  }
  return targets;
}

TEST_F(Libraries, ReproducersShowTheirBugOrNothing) {
  const auto targets = reproducers_by_target();
  EXPECT_FALSE(targets.empty());
  for (const auto& [target, reproducers] : targets) {
    // Under another schedule, a bug may do another of its harms.
    Words kinds;
    for (const Reproducer& reproducer : reproducers) kinds.push_back(reproducer.kind);
    for (const auto& [path, kind] : reproducers) {
      const Finished run = check(
          target, 2000, {"--programs", path, "--profile", kind == "data-race" ? "full" : "memory"});
      if (run.status != 0) EXPECT_TRUE(finds_one_of(run, kinds)) << path;
    }
  }
}

TEST_F(Libraries, ContainersReplayTheirKnownBugs) {
  struct Known {
    const char *target, *package, *version;
  };
  const auto reproducers = reproducers_by_target();
  for (const auto& [target, package, version] :
       {Known{"moodycamel-concurrent-queue", "libconcurrentqueue-dev", "1.0.3"},
        Known{"tbb-concurrent-queue", "libtbb-dev", "2021.8.0"},
        Known{"libcuckoo-map", "libcuckoo-dev", "0.3.1"},
        Known{"ck-stack", "libck-dev", "0.7.1"}}) {
    // Two of these libraries state their version nowhere else.
    const Finished installed =
        run_process({{"sh", "-c", R"(dpkg-query -W -f '${Version}' "$0")", package}});
    if (!installed.out.starts_with(version)) continue;
    for (const auto& [path, kind] : reproducers.at(target)) {
      EXPECT_TRUE(finds(refrace({"replay", path}), kind)) << path;
    }
  }
}

TEST_F(Libraries, TheOtherContainersAreCleanAndRaceChecked) {
  for (const char* target :
       {"boost-lockfree-queue", "boost-lockfree-stack", "boost-lockfree-spsc-queue",
        "moodycamel-reader-writer-queue", "tbb-concurrent-hash-map", "xenium-queue", "xenium-map",
        "ck-ring", "ck-stack"}) {
    const Finished run = check(target, 10'000);
    EXPECT_TRUE(exits(run, 0)) << target;
    EXPECT_THAT(run.out, testing::Not(testing::HasSubstr("unseen"))) << target;
  }
}

class WithTheirOwnThreads : public CommandTest {
 protected:
  // A copy of the adapter, in which `planted` comes before `place` and tests the variable BUG.
  void expect_clean_but_for(const std::string& file, const std::string& place,
                            const std::string& planted, const Words& flags) {
    std::string text = read_file(source("targets/libraries/" + file));
    write(file, text.insert(text.find(place), planted));
    const auto run = [&](const char* command, int executions, const Environment& environment) {
      Words words = {command,
                     file,
                     "--seed",
                     "1",
                     "--executions",
                     std::to_string(executions),
                     "--jobs",
                     "1",
                     "--profile",
                     command == std::string("check") ? "full" : "memory",
                     "--"};
      words.insert(words.end(), flags.begin(), flags.end());
      return refrace(words, environment);
    };
    checked = run("check", 3000, {});
    EXPECT_TRUE(exits(checked, 0));
    EXPECT_TRUE(exits(run("stress", 300, {}), 0));
    for (const char* command : {"check", "stress"}) {
      EXPECT_TRUE(finds_one_of(run(command, 100'000, {{"BUG", "1"}}),
                               {"use-after-free", "double-free", "data-race"}))
          << command;
    }
  }

  Finished checked{};
};

TEST_F(WithTheirOwnThreads, CallRcuIsCleanAndNeedsItsGracePeriod) {
  expect_clean_but_for("liburcu_call_rcu.cpp", "  urcu_mb_call_rcu(",
                       "if (std::getenv(\"BUG\")) return unref(node);", {"-lurcu-mb"});
}

TEST_F(WithTheirOwnThreads, AnAsioPoolIsCleanUnderTheRaceCheckAndASecondLookIsFound) {
  expect_clean_but_for(
      "asio_pool.cpp", "    // Acquire and release",
      "if (std::getenv(\"BUG\")) { --node->owners; if (node->owners == 0) delete node; return; }",
      {});
  EXPECT_THAT(checked.out, testing::HasSubstr("3,000 (3,000 full)"));
  EXPECT_THAT(checked.out, testing::Not(testing::HasSubstr("unseen")));
}

TEST_F(WithTheirOwnThreads, BoostThreadIsScheduled) {
  const std::string test = write("boost_test.cpp", R"(
#include <atomic>
#include <boost/thread/thread_only.hpp>
int main() {
  std::atomic<int> count = 0;
  boost::thread other([&] { std::getenv("BUG") ? count = count + 1 : ++count; });
  ++count;
  other.join();
  return count - 2;
})");
  const Words words = {"test", test,           "--seed", "1",  "--jobs",
                       "1",    "--executions", "100",    "--", "-lboost_thread"};
  EXPECT_TRUE(exits(refrace(words), 0));
  EXPECT_TRUE(finds(refrace(words, {{"BUG", "1"}}), "test-failed"));
}

// Libraries that synchronise by assembly, volatile and compiler barriers.
class WrittenForX86 : public CommandTest {
 protected:
  // Checks a copy of the adapter's files, with `from` replaced in the last of them.
  Finished check_with(const Words& files, const std::string& from, const std::string& to,
                      Median median, Words arguments) const {
    for (const std::string& file : files)
      write(file, read_file(source("targets/libraries/" + file)));
    std::string text = read(files.back());
    write(files.back(), text.replace(text.find(from), from.size(), to));
    // A planted section does not nest, and `promote` would turn an early free into a second one.
    arguments.insert(arguments.begin(), {"--without", "protect", "--"});
    return check(files.front(), median.for_bug(), arguments);
  }

  // What the pass makes of all the functions that the text declares.
  std::string instrumented(const std::string& file, const std::string& text) const {
    const char* script =
        R"("$0" $("$1" flags --profile full) -w -femit-all-decls -S -emit-llvm -o - "$2")";
    const Finished run =
        run_process({{"sh", "-c", script, REFRACE_CC, command_path(), folder / write(file, text)}});
    EXPECT_TRUE(exits(run, 0));
    return run.out;
  }

  const Words too_early = {"use-after-free", "data-race"};
};

TEST_F(WrittenForX86, LiburcuIsCleanAndNeedsItsGracePeriodAndFence) {
  const Median no_fence{3000};
  const Finished clean = check("liburcu", no_fence.for_twin());
  EXPECT_TRUE(exits(clean, 0));
  EXPECT_THAT(clean.out, testing::Not(testing::HasSubstr("unseen")));
  const auto planted = [&](const std::string& from, const std::string& to, Median median) {
    return finds_one_of(check_with({"liburcu.cpp"}, from, to, median, {"-lurcu-mb"}), too_early);
  };
  EXPECT_TRUE(planted("if (old) readers.synchronize();", "", {150}));
  const std::string header = "#include <urcu/urcu-mb.h>\n";
  EXPECT_TRUE(planted(header,
                      "#pragma push_macro(\"cmm_smp_mb\")\n#undef cmm_smp_mb\n"
                      "#define cmm_smp_mb cmm_barrier\n" +
                          header + "#pragma pop_macro(\"cmm_smp_mb\")\n",
                      no_fence));
}

TEST_F(WrittenForX86, CkEpochIsCleanAndNeedsItsGracePeriodAndFence) {
  const Median no_fence{1550};
  for (const Words& more : {Words{}, Words{"--", "-DCK_USE_CC_BUILTINS=1"}}) {
    const Finished clean = check("ck-epoch", no_fence.for_twin(), more);
    EXPECT_TRUE(exits(clean, 0));
    EXPECT_THAT(clean.out, testing::Not(testing::HasSubstr("unseen")));
  }
  const auto planted = [&](const std::string& from, const std::string& to, Median median) {
    const Words files = {"ck_epoch.cpp", "ck_epoch_slot.h", "ck_epoch_slot.c"};
    return finds_one_of(check_with(files, from, to, median, {files.back(), "-lck"}), too_early);
  };
  EXPECT_TRUE(planted("if (old != NULL) synchronize();", "", {180}));
  EXPECT_TRUE(planted("ck_epoch_begin(&self.record, NULL);",
                      "ck_pr_store_uint(&self.record.active, 1);", no_fence));
}

TEST_F(WrittenForX86, AllTheAssemblyOfTheirHeadersIsRead) {
  const Environment texts = {
      {"ck.c", "#include <ck_ec.h>\n#include <ck_pr.h>\n#include <ck_spinlock.h>\n"},
      {"urcu.c", "#define _LGPL_SOURCE\n#include <urcu/urcu-memb.h>\n#include <urcu/wfcqueue.h>\n"},
      {"boost.cpp", R"(
#include <boost/atomic/detail/core_arch_operations.hpp>
#include <boost/atomic/detail/extra_operations.hpp>
#include <boost/smart_ptr/detail/sp_counted_base_gcc_x86.hpp>
namespace boost::atomics::detail {
#define SIZE(n) \
  template struct core_arch_operations<n, false, false>; \
  template struct extra_operations<core_arch_operations<n, false, false>, n, false, true>;
SIZE(1) SIZE(2) SIZE(4) SIZE(8)
template struct gcc_dcas_x86_64<false, false>;
})"}};
  for (const auto& [file, text] : texts) {
    const std::string code = instrumented(file, text);
    EXPECT_TRUE(code.find("refrace_atomic") != std::string::npos) << file;
    EXPECT_TRUE(code.find("refrace_unread_assembly") == std::string::npos) << file;
    EXPECT_TRUE(code.find("\"lock") == std::string::npos) << file;
  }
}

}  // namespace
}  // namespace refrace::test
