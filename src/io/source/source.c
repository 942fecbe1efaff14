#include "io/source/source.h"

#include "os/input.h"

#include <errno.h>
#include <string.h>

enum { CHUNK = 1 << 16, LONGEST_MAGIC = 16, LARGEST_READ = 1 << 30 };

/* Each read_* gives from 1 to `size` bytes, or 0 at the end. */
static pith_status read_stored(source *in, void *out, size_t size, size_t *got, pith_error *error)
{
    if (in->reader)
        return in->reader(in->reader_context, out, size, got, error);
    if (in->fd < 0) {
        *got = min_size(size, in->memory_left);
        if (*got) {
            memcpy(out, in->memory, *got);
            in->memory += *got;
            in->memory_left -= *got;
        }
        return PITH_OK;
    }
    ptrdiff_t count = pith_read_input(in->fd, out, size);
    if (count < 0)
        return PITH_FAIL(error, errno == EINTR ? PITH_STOPPED : PITH_IO, "%s", strerror(errno));
    *got = (size_t)count;
    return PITH_OK;
}

static pith_status read_gzipped(source *in, void *out, size_t size, size_t *got, pith_error *error)
{
    z_stream *zip = &in->zip;
    zip->next_out = out;
    zip->avail_out = (uInt)size;
    for (*got = 0;;) {
        /* Files joined end to end are one gzip file; zeros or line ends may pad it. */
        for (; in->member_ended && zip->avail_in && strchr(" \t\r\n\x1a", *zip->next_in);
             zip->avail_in--)
            zip->next_in++;
        if (in->member_ended && zip->avail_in)
            in->member_ended = inflateReset(zip) != Z_OK;
        int result = in->member_ended ? Z_STREAM_END : inflate(zip, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR)
            return OUT_OF_MEMORY(error);
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            return PITH_FAIL(error, PITH_BAD_FILE, "the gzip data is damaged (%s)",
                             zip->msg ? zip->msg : "unknown cause");
        in->member_ended = result == Z_STREAM_END;
        *got = size - zip->avail_out;
        if (*got)
            return PITH_OK;
        if (zip->avail_in)
            continue;
        size_t packed = 0;
        PITH_TRY(read_stored(in, in->packed.bytes, in->packed.capacity, &packed, error));
        if (!packed && !in->member_ended)
            return PITH_FAIL(error, PITH_BAD_FILE,
                             "the gzip data is cut off; was the download interrupted?");
        if (!packed)
            return PITH_OK;
        zip->next_in = in->packed.bytes;
        zip->avail_in = (uInt)packed;
    }
}

static pith_status read_plain(source *in, void *out, size_t size, size_t *got, pith_error *error)
{
    return (in->gzipped ? read_gzipped : read_stored)(in, out, min_size(size, LARGEST_READ), got,
                                                      error);
}

static pith_status read_utf16(source *in, char *out, size_t size, size_t *got, pith_error *error)
{
    for (;;) {
        char *from = in->wide.bytes, *to = out;
        size_t room = size, more = 0;
        if (iconv(in->converter, &from, &in->wide.size, &to, &room) == (size_t)-1 &&
            errno == EILSEQ)
            return PITH_FAIL(error, PITH_BAD_FILE, "the UTF-16 text is damaged");
        memmove(in->wide.bytes, from, in->wide.size);
        *got = size - room;
        if (*got)
            return PITH_OK;
        void *space = pith_buffer_room(&in->wide, CHUNK);
        if (!space)
            return OUT_OF_MEMORY(error);
        PITH_TRY(read_plain(in, space, CHUNK, &more, error));
        if (!more)
            return PITH_OK;
        in->wide.size += more;
    }
}

pith_status pith_source_fill(source *in, pith_error *error)
{
    if (in->at && !in->hold) {
        memmove(in->window.bytes, source_text(in), source_left(in));
        in->window.size -= in->at;
        in->at = 0;
    }
    char *room = pith_buffer_room(&in->window, CHUNK + 1);
    if (!room)
        return OUT_OF_MEMORY(error);
    size_t got = 0;
    pith_status status = PITH_OK;
    if (!in->ended)
        status = in->utf16 ? read_utf16(in, room, CHUNK, &got, error)
                           : read_plain(in, room, CHUNK, &got, error);
    room[got] = '\0';
    in->window.size += got;
    in->ended = status == PITH_OK && !got;
    return status;
}

pith_status pith_source_need(source *in, size_t size, pith_error *error)
{
    while (source_left(in) < size && !in->ended)
        PITH_TRY(pith_source_fill(in, error));
    return PITH_OK;
}

pith_status pith_source_take(source *in, size_t size, buffer *out, pith_error *error)
{
    size_t ready = min_size(size, source_left(in));
    pith_buffer_add(out, source_text(in), ready);
    in->at += ready;
    while (!out->failed && out->size < size && !in->ended) {
        size_t goal = min_size(size, add_sizes(mul_sizes(out->size, 2), CHUNK)), got = 0;
        if (out->size == out->capacity && !pith_buffer_reserve(out, goal))
            break;
        PITH_TRY(read_plain(in, (char *)out->bytes + out->size,
                            min_size(size, out->capacity) - out->size, &got, error));
        out->size += got;
        in->ended = !got;
    }
    return out->failed ? OUT_OF_MEMORY(error) : PITH_OK;
}

bool pith_source_unpacks_to(const source *in, uint64_t size)
{
    enum { BEST_RATIO = 1032 }; /* of deflate */
    uint32_t stated;            /* little-endian, as every CPU that pith runs on */
    return in->gzipped && in->file_bytes > 4 && size / BEST_RATIO < (uint64_t)in->file_bytes &&
           pith_read_input_at(in->fd, (uint64_t)in->file_bytes - 4, &stated, 4) &&
           stated == (uint32_t)size;
}

bool pith_source_starts(const source *in, const char *magic, size_t size)
{
    return source_left(in) >= size && memcmp(source_text(in), magic, size) == 0;
}

/* A short first line is text, and must not wait for the second. */
static pith_status peek(source *in, pith_error *error)
{
    do
        PITH_TRY(pith_source_fill(in, error));
    while (!in->ended && source_left(in) < LONGEST_MAGIC && !strpbrk(source_text(in), "\r\n"));
    return PITH_OK;
}

/* What was read turns out to be encoded: it becomes the decoder's input. */
static buffer hand_over_window(source *in)
{
    buffer encoded = in->window;
    in->window = (buffer){0};
    in->ended = false;
    in->plain_bytes = -1;
    return encoded;
}

static pith_status begin(source *in, pith_error *error)
{
    PITH_TRY(peek(in, error));
    if (!SOURCE_STARTS(in, "\x1f\x8b"))
        return PITH_OK;
    in->packed = hand_over_window(in);
    in->zip.next_in = in->packed.bytes;
    in->zip.avail_in = (uInt)in->packed.size;
    if (inflateInit2(&in->zip, 16 + MAX_WBITS) != Z_OK)
        return OUT_OF_MEMORY(error);
    in->gzipped = true;
    return peek(in, error);
}

pith_status pith_source_begin_text(source *in, pith_error *error)
{
    if (SOURCE_STARTS(in, "\xff\xfe") || SOURCE_STARTS(in, "\xfe\xff")) {
        in->converter = iconv_open("UTF-8", "UTF-16");
        if ((intptr_t)in->converter == -1)
            return PITH_FAIL(error, PITH_UNSUPPORTED, "this system cannot read UTF-16 text");
        in->utf16 = true;
        in->wide = hand_over_window(in);
        PITH_TRY(peek(in, error));
    }
    while (SOURCE_STARTS(in, "\xef\xbb\xbf"))
        in->at += 3;
    return PITH_OK;
}

bool pith_is_folder(const char *path)
{
    return strcmp(path, "-") != 0 && pith_inspect_path(path).kind == PITH_FILE_FOLDER;
}

pith_status pith_source_open(source *in, const char *path, pith_error *error)
{
    *in = (source){.file_bytes = -1, .plain_bytes = -1, .fd = PITH_STANDARD_INPUT};
    if (strcmp(path, "-") != 0) {
        in->fd = pith_open_input(path);
        in->owns_fd = in->fd >= 0;
        if (in->fd < 0)
            return PITH_FAIL(error, PITH_IO, "%s", strerror(errno));
        pith_file_info file = pith_inspect_descriptor(in->fd);
        if (file.kind == PITH_FILE_REGULAR)
            in->file_bytes = in->plain_bytes = (int64_t)file.bytes;
    }
    return begin(in, error);
}

pith_status pith_source_open_memory(source *in, const void *bytes, size_t size, pith_error *error)
{
    *in = (source){
        .file_bytes = -1, .plain_bytes = -1, .fd = -1, .memory = bytes, .memory_left = size};
    return begin(in, error);
}

pith_status pith_source_open_reader(source *in, source_reader reader, void *context,
                                    pith_error *error)
{
    *in = (source){
        .file_bytes = -1, .plain_bytes = -1, .fd = -1, .reader = reader, .reader_context = context};
    return begin(in, error);
}

void pith_source_close(source *in)
{
    if (in->owns_fd)
        pith_close_input(in->fd);
    if (in->gzipped)
        inflateEnd(&in->zip);
    if (in->utf16)
        iconv_close(in->converter);
    pith_buffer_free(&in->window);
    pith_buffer_free(&in->packed);
    pith_buffer_free(&in->wide);
    *in = (source){0};
}
