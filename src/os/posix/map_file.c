#include "base/error.h"
#include "os/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static pith_status map_descriptor(int file, pith_mapping *mapping, pith_error *error)
{
    pith_file_info info = pith_inspect_descriptor(file);
    if (info.kind != PITH_FILE_REGULAR)
        return PITH_FAIL(error, PITH_IO, "it is not a file");
    if (info.bytes == 0)
        return PITH_FAIL(error, PITH_BAD_FILE, "it is empty");
    if (info.bytes > PTRDIFF_MAX)
        return PITH_FAIL(error, PITH_NO_MEMORY, "it is too large to map");
    *mapping = pith_map_input(file, (size_t)info.bytes);
    return mapping->bytes ? PITH_OK : PITH_FAIL(error, PITH_IO, "%s", strerror(errno));
}

pith_status pith_map_file(const char *path, pith_mapping *mapping, pith_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not keep us waiting */
    if (file < 0)
        return PITH_FAIL(error, PITH_IO, "%s", strerror(errno));
    pith_status status = map_descriptor(file, mapping, error);
    close(file);
    return status;
}

void pith_unmap_file(pith_mapping mapping) { munmap((void *)mapping.bytes, mapping.size); }
