#include "os/input.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int pith_open_input(const char *path) { return open(path, O_RDONLY | O_CLOEXEC); }

void pith_close_input(int input) { close(input); }

ptrdiff_t pith_read_input(int input, void *out, size_t size) { return read(input, out, size); }

bool pith_read_input_at(int input, uint64_t offset, void *out, size_t size)
{
    return pread(input, out, size, (off_t)offset) == (ssize_t)size;
}

pith_mapping pith_map_input(int input, size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, input, 0);
    return bytes == MAP_FAILED ? (pith_mapping){0} : (pith_mapping){bytes, size};
}

FILE *pith_stream_of_input(int input)
{
    int copy = fcntl(input, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "rb");
    if (!stream && copy >= 0)
        close(copy);
    return stream;
}

FILE *pith_stream_of_memory(const void *bytes, size_t size)
{
    return fmemopen((void *)bytes, size, "rb");
}

static int is_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool add_entry(pith_listing *listing, const char *folder, const struct dirent *found)
{
    char *path;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    int length = asprintf(&path, "%s%s%s", folder, slash, found->d_name);
    if (length < 0)
        return false;
    pith_file_kind kind = found->d_type == DT_REG   ? PITH_FILE_REGULAR
                          : found->d_type == DT_DIR ? PITH_FILE_FOLDER
                                                    : pith_inspect_path(path).kind;
    listing->entries[listing->count++] =
        (pith_folder_entry){path, path + length - strlen(found->d_name), kind};
    return true;
}

bool pith_list_folder(const char *folder, pith_listing *listing)
{
    *listing = (pith_listing){0};
    struct dirent **found;
    int count = scandir(folder, &found, is_entry, versionsort);
    if (count < 0)
        return false;
    *listing = (pith_listing){.entries = calloc((size_t)count + 1, sizeof *listing->entries)};
    bool whole = listing->entries != NULL;
    for (int i = 0; i < count; i++) {
        whole = whole && add_entry(listing, folder, found[i]);
        free(found[i]);
    }
    free(found);
    if (!whole) {
        pith_free_listing(listing);
        errno = ENOMEM;
    }
    return whole;
}

void pith_free_listing(pith_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->entries[i].path);
    free(listing->entries);
    *listing = (pith_listing){0};
}
