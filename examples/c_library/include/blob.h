/* A reference-counted box for one pointer. */
#ifndef BLOB_H
#define BLOB_H

#ifdef __cplusplus
extern "C" {
#endif

struct blob;

/* The caller owns one reference. `destroy` gets `data` when the last one goes. */
struct blob* blob_new(void* data, void (*destroy)(void*));
void* blob_data(const struct blob* blob);
void blob_ref(struct blob* blob);
void blob_unref(struct blob* blob);

#ifdef __cplusplus
}
#endif
#endif
