/* What the libraries need of files: to read one whole, and to replace one atomically. */
#ifndef PITH_OS_FILES_H
#define PITH_OS_FILES_H

#include "pith/base.h"

#include <stdio.h>

typedef struct pith_mapping {
    const void *bytes; /* read-only */
    size_t size;
} pith_mapping;

/* Maps a regular file that is not empty. The message gives the cause without the path. */
pith_status pith_map_file(const char *path, pith_mapping *mapping, pith_error *error);
void pith_unmap_file(pith_mapping mapping);

/* Returns false, with errno set, if it could not write everything. */
typedef bool (*pith_write_fn)(FILE *file, void *user);

/* Whatever happens, `path` holds its old content or the new, whole. Links are followed, dangling
 * ones too, and a file keeps its owner, group and permissions. The new content is written to
 * PATH.N.part and renamed; such drafts that a killed process left are removed. A device, a pipe or
 * an open descriptor (/dev/stdout) is simply written to. */
pith_status pith_replace_file(const char *path, pith_write_fn writer, void *user,
                              pith_error *error);

/* Runs `writer` on memory. Returns its bytes, for free(), or NULL if memory runs out. */
void *pith_write_to_memory(pith_write_fn writer, void *user, size_t *size);

#endif
