#include "os/paths.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(PITH_PATH_BYTES >= PATH_MAX, "realpath needs this much room");

enum { MOST_LINKS = 40 }; /* Linux's own limit */

static pith_file_info describe(const struct stat *s)
{
    pith_file_kind kind = S_ISREG(s->st_mode)                          ? PITH_FILE_REGULAR
                          : S_ISDIR(s->st_mode)                        ? PITH_FILE_FOLDER
                          : S_ISCHR(s->st_mode) || S_ISBLK(s->st_mode) ? PITH_FILE_DEVICE
                                                                       : PITH_FILE_PIPE;
    return (pith_file_info){kind, (uint64_t)s->st_size, s->st_dev, s->st_ino};
}

pith_file_info pith_inspect_path(const char *path)
{
    struct stat s;
    return stat(path, &s) == 0 ? describe(&s) : (pith_file_info){0};
}

pith_file_info pith_inspect_descriptor(int descriptor)
{
    struct stat s;
    return fstat(descriptor, &s) == 0 ? describe(&s) : (pith_file_info){0};
}

/* `name` as it is if absolute, else within `folder`. */
static bool join(const char *folder, const char *name, pith_path_text *joined)
{
    const char *prefix = name[0] == '/' ? "" : folder;
    const char *slash = *prefix && strcmp(prefix, "/") != 0 ? "/" : "";
    errno = ENAMETOOLONG;
    return snprintf(joined->text, PITH_PATH_BYTES, "%s%s%s", prefix, slash, name) < PITH_PATH_BYTES;
}

/* realpath alone would refuse a dangling link, and would see through /dev/stdout to the file that
 * the shell opened. So it resolves only folders, and the last name's links are followed here. */
static bool follow_links(const char *path, pith_destination *to)
{
    pith_path_text next, folder, link, descriptors = {""};
    if (!realpath("/dev/fd", descriptors.text) && !realpath("/proc/self/fd", descriptors.text))
        descriptors.text[0] = '\0';
    if (!join("", path, &next))
        return false;
    for (int links = 0; links <= MOST_LINKS; links++) {
        const char *slash = strrchr(next.text, '/'), *name = slash ? slash + 1 : next.text;
        link = next;
        errno = ENOENT;
        if (!*name || !realpath(dirname(link.text), folder.text) ||
            !join(folder.text, name, &to->path))
            return false;
        if (strcmp(folder.text, descriptors.text) == 0 && access(to->path.text, F_OK) == 0) {
            to->descriptor = (int)strtol(name, NULL, 10);
            return true;
        }
        ssize_t length = readlink(to->path.text, link.text, PITH_PATH_BYTES - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT;
        link.text[length] = '\0';
        if (!join(folder.text, link.text, &next))
            return false;
    }
    errno = ELOOP;
    return false;
}

bool pith_resolve_path(const char *path, pith_destination *destination)
{
    pith_file_kind kind = pith_inspect_path(path).kind;
    /* The system may forbid following a link, as Linux does a stranger's in /tmp. */
    if (kind == PITH_FILE_ABSENT && errno != ENOENT)
        return false;
    destination->descriptor = -1;
    destination->stream = false;
    if (kind == PITH_FILE_FOLDER)
        return realpath(path, destination->path.text) != NULL;
    if (!follow_links(path, destination))
        return false;
    destination->stream =
        destination->descriptor >= 0 || kind == PITH_FILE_DEVICE || kind == PITH_FILE_PIPE;
    return true;
}
