/* The bytes of a file, a pipe or a block of memory, unpacked if they are gzipped. No call waits for
 * more input than it needs, so a pipe is answered as it is written. */
#ifndef PITH_IO_SOURCE_H
#define PITH_IO_SOURCE_H

#include "io/source/buffer.h"

#include <iconv.h>
#include <zlib.h>

/* Gives from 1 to `size` bytes, or 0 at the end. */
typedef pith_status (*source_reader)(void *context, void *out, size_t size, size_t *got,
                                     pith_error *error);

typedef struct source {
    buffer window; /* bytes read so far, with a NUL after them; filling may move them */
    size_t at;     /* the first unused byte of the window */
    bool hold;     /* keep used bytes, so that `at` can go back */
    bool ended;    /* nothing follows the window */

    int fd; /* -1 for memory or a reader */
    bool owns_fd;
    const char *memory;
    size_t memory_left;
    source_reader reader;
    void *reader_context;
    int64_t file_bytes;  /* the size of a regular file, else -1 */
    int64_t plain_bytes; /* the same, but -1 too if it is gzipped */

    bool gzipped, member_ended;
    z_stream zip;
    buffer packed;

    bool utf16;
    iconv_t converter;
    buffer wide;
} source;

bool pith_is_folder(const char *path);

/* These leave enough in the window to tell the format. Close the source even if they fail. */
pith_status pith_source_open(source *in, const char *path, pith_error *error);
pith_status pith_source_open_memory(source *in, const void *bytes, size_t size, pith_error *error);
pith_status pith_source_open_reader(source *in, source_reader reader, void *context,
                                    pith_error *error);
void pith_source_close(source *in);

/* Adds at least a byte to the window, or sets `ended`. */
pith_status pith_source_fill(source *in, pith_error *error);
/* Fills until `size` bytes are unused, or the input ends. */
pith_status pith_source_need(source *in, size_t size, pith_error *error);
/* Moves up to `size` bytes to the empty buffer `out`, which grows only as they arrive. */
pith_status pith_source_take(source *in, size_t size, buffer *out, pith_error *error);
/* Whether this is a gzipped file that says, and is large enough, to unpack to `size` bytes. */
bool pith_source_unpacks_to(const source *in, uint64_t size);
/* Acts on a byte-order mark at the start of text. */
pith_status pith_source_begin_text(source *in, pith_error *error);

bool pith_source_starts(const source *in, const char *magic, size_t size);
#define SOURCE_STARTS(in, literal) pith_source_starts(in, literal, sizeof(literal) - 1)

static inline const char *source_text(const source *in)
{
    return (const char *)in->window.bytes + in->at;
}

static inline size_t source_left(const source *in) { return in->window.size - in->at; }

#endif
