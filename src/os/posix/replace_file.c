/* Replacing a file through a draft beside it. A writer locks its draft, and the lock dies with the
 * process, so a draft that can be locked is one that nobody will finish. */
#include "base/error.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/posix/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The functions here return 0, an errno or one of these. */
enum { MOUNTED = -1, OTHER_OWNER = -2, FOLDER = -3 };

/* Writers take the lowest free number, so the search for drafts can end after so many gaps. */
enum { MOST_GAPS = 16 };

typedef struct draft {
    char name[PITH_PATH_BYTES + 16];
    int file;
} draft;

static pith_status explain(int cause, const char *path, pith_error *error)
{
    if (!cause)
        return PITH_OK;
    const char *why =
        cause == MOUNTED ? "it is mounted on its own, so it cannot be replaced; mount its folder"
        : cause == OTHER_OWNER
            ? "it belongs to another user, who would lose it; remove it, or choose another name"
        : cause == FOLDER ? "it is a folder"
                          : strerror(cause);
    return PITH_FAIL(error, PITH_IO, "cannot write %s: %s", path, why);
}

static void name_draft(draft *d, const char *target, unsigned number)
{
    snprintf(d->name, sizeof d->name, "%s.%u.part", target, number);
}

/* Between opening and locking a draft, another writer may have renamed or removed it. */
static bool still_named(const draft *d)
{
    return pith_same_file(pith_inspect_descriptor(d->file), pith_inspect_path(d->name));
}

static void remove_abandoned_drafts(const char *target)
{
    for (unsigned number = 0, gaps = 0; gaps < MOST_GAPS; number++) {
        draft d;
        name_draft(&d, target, number);
        pith_file_kind kind = pith_inspect_path(d.name).kind;
        gaps += kind == PITH_FILE_ABSENT;
        if (kind != PITH_FILE_REGULAR)
            continue;
        d.file = open(d.name, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (d.file < 0)
            continue;
        if (flock(d.file, LOCK_EX | LOCK_NB) == 0 && still_named(&d))
            unlink(d.name);
        close(d.file);
    }
}

/* A draft of an existing file stays private until it gets that file's permissions. */
static int open_draft(draft *d, const char *target, bool private)
{
    remove_abandoned_drafts(target);
    for (unsigned number = 0;; number++) {
        name_draft(d, target, number);
        d->file = open(d->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, private ? 0600 : 0666);
        if (d->file < 0 && errno != EEXIST)
            return errno;
        if (d->file < 0)
            continue;
        /* Where the file system has no locks, no other writer can take the draft either. */
        bool taken = flock(d->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!taken && still_named(d))
            return 0;
        close(d->file);
    }
}

static int copy_access(int file, const struct stat *old)
{
    struct stat made;
    if (fstat(file, &made) != 0)
        return errno;
    if (made.st_uid != old->st_uid && fchown(file, old->st_uid, (gid_t)-1) != 0)
        return OTHER_OWNER;
    mode_t mode = old->st_mode & 0777;
    /* A user cannot give a file to a group that they are not in. Their own then gets no more
     * rights than everybody has. */
    if (made.st_gid != old->st_gid && fchown(file, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(file, mode); /* FAT has no permissions */
    return 0;
}

static int write_and_close(FILE *file, pith_write_fn writer, void *user)
{
    errno = 0;
    bool written = writer(file, user) && fflush(file) == 0 && !ferror(file);
    int cause = written ? 0 : errno ? errno : EIO;
    return fclose(file) != 0 && written ? errno : cause;
}

/* `descriptor` stays open. */
static int write_descriptor(int descriptor, pith_write_fn writer, void *user)
{
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return errno;
    FILE *file = fdopen(copy, "wb");
    if (file)
        return write_and_close(file, writer, user);
    int cause = errno;
    close(copy);
    return cause;
}

/* Some folders cannot be opened for reading, and some file systems cannot sync one. */
static int sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return 0;
    int cause = fsync(folder) != 0 && errno != EINVAL ? errno : 0;
    close(folder);
    return cause;
}

/* The new file gets the owner and permissions of the file `like`, if there is one. */
static int write_and_rename(const char *target, const char *like, pith_write_fn writer, void *user)
{
    struct stat old;
    const bool exists = stat(like, &old) == 0;
    draft d;
    int cause = exists && S_ISDIR(old.st_mode) ? FOLDER : open_draft(&d, target, exists);
    if (cause)
        return cause;
    cause = write_descriptor(d.file, writer, user);
    if (!cause && fsync(d.file) != 0)
        cause = errno;
    if (!cause && exists)
        cause = copy_access(d.file, &old);
    if (!cause && rename(d.name, target) != 0)
        cause = errno == EBUSY ? MOUNTED : errno;
    if (cause)
        unlink(d.name);
    close(d.file);
    return cause ? cause : sync_folder(dirname(d.name));
}

static int replace(const char *path, pith_write_fn writer, void *user)
{
    pith_destination to;
    if (!pith_resolve_path(path, &to))
        return errno;
    if (!to.stream)
        return write_and_rename(to.path.text, to.path.text, writer, user);
    if (to.descriptor >= 0)
        return write_descriptor(to.descriptor, writer, user);
    FILE *file = fopen(path, "wbe");
    return file ? write_and_close(file, writer, user) : errno;
}

pith_status pith_replace_file(const char *path, pith_write_fn writer, void *user, pith_error *error)
{
    return explain(replace(path, writer, user), path, error);
}

/* Takes every step of a replacement but the writing and the renaming. */
static int rehearse(const char *path)
{
    pith_destination to;
    if (!pith_resolve_path(path, &to))
        return errno;
    if (to.descriptor >= 0)
        return (fcntl(to.descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY ? EBADF : 0;
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        return FOLDER;
    if (exists && access(path, W_OK) != 0)
        return errno;
    if (to.stream)
        return 0;
    if (exists && pith_is_mount_point(to.path.text))
        return MOUNTED;
    draft d;
    int cause = open_draft(&d, to.path.text, exists);
    if (cause)
        return cause;
    cause = exists ? copy_access(d.file, &old) : 0;
    unlink(d.name);
    close(d.file);
    return cause;
}

pith_status pith_check_replaceable(const char *path, pith_error *error)
{
    return explain(rehearse(path), path, error);
}

static bool write_nothing(FILE *file, void *user)
{
    (void)file;
    (void)user;
    return true;
}

pith_status pith_create_like(const char *path, const char *like, pith_error *error)
{
    return explain(write_and_rename(path, like, write_nothing, NULL), path, error);
}

void pith_remove_file(const char *path)
{
    unlink(path);
    remove_abandoned_drafts(path);
}

void *pith_write_to_memory(pith_write_fn writer, void *user, size_t *size)
{
    char *bytes = NULL;
    FILE *file = open_memstream(&bytes, size);
    if (file && write_and_close(file, writer, user) == 0)
        return bytes;
    free(bytes);
    return NULL;
}
