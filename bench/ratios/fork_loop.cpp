// Runs a test natively so many times, each in a fork. The linker's --wrap puts it before the test's
// main().
#include <sys/wait.h>
#include <unistd.h>

#include <string>

extern "C" int __real_main();

extern "C" int __wrap_main(int, char** arguments) {
  for (int left = std::stoi(arguments[1]); left > 0; --left) {
    if (fork() == 0) _exit(__real_main());
    int status = 0;
    if (wait(&status) < 0 || status != 0) return 1;
  }
  return 0;
}
