// An atomic object of a size that the processor has no instruction for becomes a call to libatomic,
// which takes a lock that no sanitizer sees. These take one that the hooks do.
#include <pthread.h>

#include <cstddef>
#include <cstring>

namespace {

class Locked {
 public:
  Locked() { pthread_mutex_lock(&mutex_); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { pthread_mutex_unlock(&mutex_); }

 private:
  static inline pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

}  // namespace

// The compiler keeps libatomic's names for its built-ins.
void large_load(std::size_t size, void* object, void* into, int) asm("__atomic_load");
void large_store(std::size_t size, void* object, void* from, int) asm("__atomic_store");
void large_exchange(std::size_t size, void* object, void* from, void* into,
                    int) asm("__atomic_exchange");
bool large_compare_exchange(std::size_t size, void* object, void* expected, void* desired, int,
                            int) asm("__atomic_compare_exchange");

void large_load(std::size_t size, void* object, void* into, int) {
  const Locked locked;
  std::memcpy(into, object, size);
}

void large_store(std::size_t size, void* object, void* from, int) {
  const Locked locked;
  std::memcpy(object, from, size);
}

void large_exchange(std::size_t size, void* object, void* from, void* into, int) {
  const Locked locked;
  // Byte by byte, because `from` and `into` may be one buffer.
  for (std::size_t i = 0; i < size; ++i) {
    const char old = static_cast<char*>(object)[i];
    static_cast<char*>(object)[i] = static_cast<char*>(from)[i];
    static_cast<char*>(into)[i] = old;
  }
}

bool large_compare_exchange(std::size_t size, void* object, void* expected, void* desired, int,
                            int) {
  const Locked locked;
  const bool equal = std::memcmp(object, expected, size) == 0;
  std::memcpy(equal ? object : expected, equal ? desired : object, size);
  return equal;
}
