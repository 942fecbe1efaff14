/* What lies at a path. For pith_io and the command; the core does not use it. */
#ifndef PITH_OS_PATHS_H
#define PITH_OS_PATHS_H

#include "pith/base.h"

enum { PITH_PATH_BYTES = 4096 };
enum { PITH_STANDARD_INPUT, PITH_STANDARD_OUTPUT }; /* descriptors */

typedef struct pith_path_text {
    char text[PITH_PATH_BYTES];
} pith_path_text;

typedef enum pith_file_kind {
    PITH_FILE_ABSENT, /* or out of reach; errno says which */
    PITH_FILE_REGULAR,
    PITH_FILE_FOLDER,
    PITH_FILE_DEVICE,
    PITH_FILE_PIPE /* or a socket */
} pith_file_kind;

typedef struct pith_file_info {
    pith_file_kind kind;
    uint64_t bytes;
    uint64_t device, inode; /* together, the file's identity */
} pith_file_info;

/* Follows links. */
pith_file_info pith_inspect_path(const char *path);
pith_file_info pith_inspect_descriptor(int descriptor);

static inline bool pith_same_file(pith_file_info a, pith_file_info b)
{
    return a.kind != PITH_FILE_ABSENT && a.kind == b.kind && a.device == b.device &&
           a.inode == b.inode;
}

/* Where `path` leads. The file need not exist, but its folder must. */
typedef struct pith_destination {
    pith_path_text path; /* absolute and without links */
    int descriptor;      /* of this process, if `path` names one as /dev/stdout does; else -1 */
    bool stream;         /* a descriptor, a device or a pipe: written in place, not replaced */
} pith_destination;

/* False, with errno set, if it leads nowhere. */
bool pith_resolve_path(const char *path, pith_destination *destination);

/* Fails as pith_replace_file would, or if the file is write-protected, and leaves it as it is. */
pith_status pith_check_replaceable(const char *path, pith_error *error);

/* Makes `path` an empty file with the owner, group and permissions of the file `like`. */
pith_status pith_create_like(const char *path, const char *like, pith_error *error);

/* Removes the file, if it is there, and the drafts that killed writers left of it. */
void pith_remove_file(const char *path);

#endif
