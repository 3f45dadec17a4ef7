/* Readers run the library's inline code. Its registration and its grace period are compiled into
 * libck.so, where refrace could not look for races, so this has its own over the same records. */
#include "ck_epoch_slot.h"

#include <ck_epoch.h>
#include <ck_queue.h>
#include <ck_spinlock.h>

struct reader {
  ck_epoch_record_t record;
  CK_LIST_ENTRY(reader) link;
};

static ck_epoch_t global;
static ck_spinlock_fas_t readers_lock = CK_SPINLOCK_FAS_INITIALIZER;
static CK_LIST_HEAD(, reader) readers;
static _Thread_local struct reader self;

void counted_add_owner(struct counted* object) { ck_pr_inc_uint(&object->owners); }

bool counted_remove_owner(struct counted* object) {
  return ck_pr_dec_uint_is_zero(&object->owners);
}

void reader_join(void) {
  ck_spinlock_fas_lock(&readers_lock);
  self.record = (ck_epoch_record_t){.global = &global, .epoch = ck_epoch_value(&global)};
  CK_LIST_INSERT_HEAD(&readers, &self, link);
  ck_spinlock_fas_unlock(&readers_lock);
}

void reader_leave(void) {
  ck_spinlock_fas_lock(&readers_lock);
  CK_LIST_REMOVE(&self, link);
  ck_spinlock_fas_unlock(&readers_lock);
}

/* Waits for each section that began in an earlier epoch. */
static void synchronize(void) {
  ck_spinlock_fas_lock(&readers_lock);
  /* Pairs with the exchange of ck_epoch_begin: either that reader sees the slot as it is now, or we
   * see it active. */
  const unsigned epoch = ck_pr_faa_uint(&global.epoch, 1) + 1;
  struct reader* reader = NULL;
  CK_LIST_FOREACH(reader, &readers, link) {
    const ck_epoch_record_t* record = &reader->record;
    while (ck_pr_load_uint(&record->active) != 0 && ck_pr_load_uint(&record->epoch) != epoch) {
      ck_pr_stall();
    }
  }
  ck_spinlock_fas_unlock(&readers_lock);
}

struct counted* slot_protect(struct counted** slot) {
  ck_epoch_begin(&self.record, NULL);
  return ck_pr_load_ptr(slot);
}

void end_section(void) { ck_epoch_end(&self.record, NULL); }

struct counted* slot_load(struct counted** slot) {
  struct counted* object = slot_protect(slot);
  if (object != NULL) counted_add_owner(object);
  end_section();
  return object;
}

struct counted* slot_exchange(struct counted** slot, struct counted* object) {
  struct counted* old = ck_pr_fas_ptr(slot, object);
  if (old != NULL) synchronize();
  return old;
}

struct counted* slot_compare_exchange(struct counted** slot, struct counted* expected,
                                      struct counted* desired) {
  struct counted* found = NULL;
  ck_epoch_begin(&self.record, NULL);
  const bool stored = ck_pr_cas_ptr_value(slot, expected, desired, &found);
  if (!stored && found != NULL) counted_add_owner(found);
  end_section();
  if (stored && found != NULL) synchronize();
  return found;
}
