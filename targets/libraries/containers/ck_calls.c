/* All that this uses of the library is inline, so nothing runs in libck.so. */
#include "ck_calls.h"

/* Under the linter, the library would fall back on built-ins, which have no pop for many consumers.
 */
#define CK_USE_CC_BUILTINS 0

#include <ck_ring.h>
#include <ck_stack.h>
#include <stdlib.h>

static void* zeroed(size_t size) {
  void* block = calloc(1, size);
  if (block == NULL) abort();
  return block;
}

struct ring {
  ck_ring_t positions;
  ck_ring_buffer_t slots[RING_SLOTS];
};

struct ring* ring_new(void) {
  struct ring* ring = zeroed(sizeof *ring);
  ck_ring_init(&ring->positions, RING_SLOTS);
  return ring;
}

void ring_free(struct ring* ring) { free(ring); }

bool ring_enqueue(struct ring* ring, void* value) {
  return ck_ring_enqueue_mpmc(&ring->positions, ring->slots, value);
}

void* ring_dequeue(struct ring* ring) {
  void* value = NULL;
  return ck_ring_dequeue_mpmc(&ring->positions, ring->slots, &value) ? value : NULL;
}

struct node {
  ck_stack_entry_t entry;
  void* value;
};

/* A pop may read a node that has left, so nodes are reused, and freed only at the end. */
struct stack {
  _Alignas(16) ck_stack_t used;
  _Alignas(16) ck_stack_t spare;
};

static struct node* pop_node(ck_stack_t* from) { return (struct node*)ck_stack_pop_mpmc(from); }

struct stack* stack_new(void) { return zeroed(sizeof(struct stack)); }

void stack_free(struct stack* stack) {
  for (struct node* node; (node = pop_node(&stack->spare)) != NULL;) free(node);
  free(stack);
}

void stack_push(struct stack* stack, void* value) {
  struct node* node = pop_node(&stack->spare);
  if (node == NULL) node = zeroed(sizeof *node);
  node->value = value;
  ck_stack_push_mpmc(&stack->used, &node->entry);
}

void* stack_pop(struct stack* stack) {
  struct node* node = pop_node(&stack->used);
  if (node == NULL) return NULL;
  void* value = node->value;
  ck_stack_push_mpmc(&stack->spare, &node->entry);
  return value;
}
