/* Atomic replacement of a file. Header-only, because both libraries use it. */
#ifndef PITH_BASE_REPLACE_FILE_H
#define PITH_BASE_REPLACE_FILE_H

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns false, with errno set, if it could not write everything. */
typedef bool (*pith_write_fn)(FILE *file, void *user);

/* Closes `file`. Returns 0 or an errno. */
static inline int pith_write_and_close(FILE *file, bool sync, pith_write_fn writer, void *user)
{
    errno = 0;
    bool written =
        writer(file, user) && fflush(file) == 0 && !ferror(file) && (!sync || !fsync(fileno(file)));
    int cause = written ? 0 : errno ? errno : EIO;
    return fclose(file) != 0 && written ? errno : cause;
}

/* Writes beside `target`, syncs, renames and syncs the folder. Returns 0 or an errno. */
static inline int pith_write_and_rename(const char *target, const struct stat *old,
                                        pith_write_fn writer, void *user)
{
    char draft[PATH_MAX + 32];
    FILE *file = NULL;
    for (unsigned attempt = 0; !file; attempt++) {
        snprintf(draft, sizeof draft, "%s.%u.part", target, attempt);
        file = fopen(draft, "wbxe");
        if (!file && errno != EEXIST)
            return errno;
    }
    if (old)
        fchmod(fileno(file), old->st_mode & 0777);
    int cause = pith_write_and_close(file, true, writer, user);
    if (!cause && rename(draft, target) != 0)
        cause = errno;
    if (cause) {
        unlink(draft);
        return cause;
    }
    /* Some folders cannot be opened for reading, and some file systems cannot sync one. */
    int folder = open(dirname(draft), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        cause = fsync(folder) != 0 && errno != EINVAL ? errno : 0;
        close(folder);
    }
    return cause;
}

/* Whatever happens, `path` holds its old content or the new, whole. A link is followed and a file's
 * permissions are kept; a device or a pipe is simply written to. */
static inline pith_status pith_replace_file(const char *path, pith_write_fn writer, void *user,
                                            pith_error *error)
{
    struct stat old;
    char resolved[PATH_MAX];
    int cause;
    if (stat(path, &old) != 0) {
        cause = pith_write_and_rename(path, NULL, writer, user);
    } else if (S_ISREG(old.st_mode)) {
        cause =
            realpath(path, resolved) ? pith_write_and_rename(resolved, &old, writer, user) : errno;
    } else {
        FILE *file = fopen(path, "wbe");
        cause = file ? pith_write_and_close(file, false, writer, user) : errno;
    }
    if (cause)
        return PITH_FAIL(error, PITH_IO, "cannot write %s: %s", path, strerror(cause));
    return PITH_OK;
}

#endif
