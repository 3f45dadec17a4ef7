// The strong and weak counts of an object. Its strong owners share one weak reference.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

struct Counts {
  int strong;
  int weak;
  int retains;
};

void counts_retain(struct Counts* counts);
void counts_retain_weak(struct Counts* counts);
// Whether the object was alive.
int counts_upgrade(struct Counts* counts);
// Whether that was the last.
int counts_release(struct Counts* counts);
int counts_release_weak(struct Counts* counts);

#ifdef __cplusplus
}
#endif
