/* Reading files, pipes and folders. For pith_io. A call that fails sets errno. */
#ifndef PITH_OS_INPUT_H
#define PITH_OS_INPUT_H

#include "os/files.h"
#include "os/paths.h"

/* A descriptor, or -1. */
int pith_open_input(const char *path);
void pith_close_input(int input);

/* Waits only for the first byte. Returns the count, 0 at the end, or -1. */
ptrdiff_t pith_read_input(int input, void *out, size_t size);

/* Reads all `size` bytes, and leaves the position as it is. */
bool pith_read_input_at(int input, uint64_t offset, void *out, size_t size);

/* The first `size` bytes, until pith_unmap_file. `bytes` is NULL on failure. */
pith_mapping pith_map_input(int input, size_t size);

/* Streams for libraries that want one; NULL on failure. Closing the first leaves `input` open. */
FILE *pith_stream_of_input(int input);
FILE *pith_stream_of_memory(const void *bytes, size_t size);

typedef struct pith_folder_entry {
    char *path;          /* the folder's path and the name */
    const char *name;    /* the end of `path` */
    pith_file_kind kind; /* of what a link leads to */
} pith_folder_entry;

typedef struct pith_listing {
    pith_folder_entry *entries;
    size_t count;
} pith_listing;

/* All but . and .., by name, with 2 before 10. On failure the listing is empty. */
bool pith_list_folder(const char *folder, pith_listing *listing);
void pith_free_listing(pith_listing *listing);

#endif
