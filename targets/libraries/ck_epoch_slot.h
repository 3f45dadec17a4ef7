/* What ck_epoch.cpp needs of Concurrency Kit, whose headers are for C alone. */
#ifndef CK_EPOCH_SLOT_H
#define CK_EPOCH_SLOT_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct counted {
  unsigned owners;
};

void counted_add_owner(struct counted* object);
/* Whether it was the last. */
bool counted_remove_owner(struct counted* object);

/* A thread uses slots only between these two. */
void reader_join(void);
void reader_leave(void);

/* Begins a section, until whose end the object stays alive. Sections nest. */
struct counted* slot_protect(struct counted** slot);
void end_section(void);

/* A slot owns its object, and each of these gives the caller an owner. */
struct counted* slot_load(struct counted** slot);
struct counted* slot_exchange(struct counted** slot, struct counted* object);
/* Returns what the slot held. It takes `desired` over only if that is `expected`. */
struct counted* slot_compare_exchange(struct counted** slot, struct counted* expected,
                                      struct counted* desired);

#ifdef __cplusplus
}
#endif

#endif
