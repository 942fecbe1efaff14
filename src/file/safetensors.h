/* The safetensors container: 8 bytes of length, a JSON header, then the tensors' bytes. */
#ifndef PITH_FILE_SAFETENSORS_H
#define PITH_FILE_SAFETENSORS_H

#include "pith/pith.h"

#include <jansson.h>
#include <stdio.h>

#define PITH_CHECKSUM_KEY "pith.checksum"
#define PITH_MOST_HEADER_BYTES 100000000 /* the format's own limit */

typedef struct pith_container {
    json_t *tensors;  /* name to {dtype, shape, data_offsets}; all are F32 and lie within `data` */
    json_t *metadata; /* text to text; may be empty */
    const unsigned char *data;
    size_t data_bytes;
} pith_container;

/* Checks the structure. Whatever the result, pith_container_close follows. */
pith_status pith_container_open(const void *bytes, size_t size, pith_container *container,
                                pith_error *error);
void pith_container_close(pith_container *container);

/* NULL if there is no such tensor, else its bytes, at any alignment. */
const void *pith_container_tensor(const pith_container *container, const char *name,
                                  pith_tensor_info *info);

/* Appends a tensor to a header that is being made. False if memory runs out. */
bool pith_container_add(pith_container *container, const char *name, const pith_tensor_info *info);

/* All that comes before the tensors' bytes, for free(). NULL if memory runs out, or if it is too
 * long, as `size` then shows. */
unsigned char *pith_container_header(const pith_container *container, size_t *size);

/* The checksum is the sum of a hash of each tensor and each item of metadata, so it survives a tool
 * that writes them in another order. */
typedef struct pith_checksum_text {
    char text[17];
} pith_checksum_text;

uint64_t pith_hash_item(const char *name, const void *bytes, size_t size);
pith_checksum_text pith_finish_checksum(const pith_container *container, uint64_t tensor_hashes);

/* Of a container that was opened. */
pith_checksum_text pith_container_checksum(const pith_container *container);

#endif
