// What write_file() does with a path that is not a plain file.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using WriteFile = CommandTest;

TEST_F(WriteFile, FollowsSymlinksAndKeepsThem) {
  fs::create_directory(folder / "links");
  fs::create_symlink("../real", folder / "links/inner");
  fs::create_symlink("links/inner", folder / "outer");
  // At first they lead nowhere.
  for (const char* text : {"the first", "second"}) {
    write("outer", text);
    EXPECT_EQ(read("real"), text);
    EXPECT_TRUE(fs::is_symlink(folder / "outer") && fs::is_symlink(folder / "links/inner"));
  }
  fs::create_symlink("loop", folder / "loop");
  EXPECT_THROW(write("loop", ""), std::system_error);
}

TEST_F(WriteFile, WritesIntoAPipe) {
  const fs::path pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  fs::create_symlink("pipe", folder / "link");
  const Descriptor reader(open(pipe.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "open");
  write("pipe", "one ");
  write("link", "two");
  std::string text(7, ' ');
  EXPECT_EQ(::read(reader.number(), text.data(), text.size()), 7);
  EXPECT_EQ(text, "one two");
  EXPECT_TRUE(fs::is_fifo(pipe));
}

}  // namespace
}  // namespace refrace::test
