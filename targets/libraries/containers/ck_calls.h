/* What ck_ring.cpp and ck_stack.cpp need of Concurrency Kit, whose headers are for C alone. Both
 * containers hold pointers, and give null when they are empty. */
#ifndef CK_CALLS_H
#define CK_CALLS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One slot always stays vacant. */
enum { RING_SLOTS = 4 };

struct ring* ring_new(void);
void ring_free(struct ring* ring);
bool ring_enqueue(struct ring* ring, void* value);
void* ring_dequeue(struct ring* ring);

struct stack* stack_new(void);
/* It must be empty. */
void stack_free(struct stack* stack);
void stack_push(struct stack* stack, void* value);
void* stack_pop(struct stack* stack);

#ifdef __cplusplus
}
#endif

#endif
