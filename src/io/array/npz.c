/* A NumPy archive: a zip file of .npy files, whose names say which hold rows and which labels. */
#include "io/array/array.h"
#include "io/dataset/labels.h"
#include "io/dataset/split_name.h"
#include "os/input.h"

#include <string.h>
#include <unzip.h>

#define ROWS_WORD "@(x|data|features|images)"
#define LABELS_WORD "@(y|label|labels|target|targets)"
#define DAMAGED(error) PITH_FAIL(error, PITH_BAD_FILE, "the zip archive is damaged or cut off")

enum { NAME_BYTES = 64, LISTED_ARRAYS = 8 };

typedef struct member {
    char name[NAME_BYTES]; /* without ".npy" */
    unz64_file_pos place;
} member;

/* The arrays that play one role. A name without a split's word counts as the training split. */
typedef struct role {
    size_t counts[SPLIT_KINDS];
    member members[SPLIT_KINDS]; /* one of each kind */
} role;

typedef struct archive {
    unzFile zip;
    buffer copy;  /* of a file that cannot be read out of order */
    bool damaged; /* unpacking failed */
    size_t array_count;
    member first[LISTED_ARRAYS];
    role rows, labels;
} archive;

bool pith_is_zip(const source *in) { return SOURCE_STARTS(in, "PK\x03\x04"); }

static void offer(role *r, const char *word, const char *const *patterns, const member *m)
{
    split_kind kind = name_matches(word, m->name) ? SPLIT_TRAIN : split_named(patterns, m->name);
    if (kind < SPLIT_KINDS) {
        r->counts[kind]++;
        r->members[kind] = *m;
    }
}

static pith_status list_arrays(archive *a, pith_error *error)
{
    static const char *const rows[] = SPLIT_PATTERNS(ROWS_WORD);
    static const char *const labels[] = SPLIT_PATTERNS(LABELS_WORD);
    int result = unzGoToFirstFile(a->zip);
    for (; result == UNZ_OK; result = unzGoToNextFile(a->zip)) {
        char path[PITH_PATH_BYTES] = "";
        member m;
        if (unzGetCurrentFileInfo64(a->zip, NULL, path, sizeof path - 1, NULL, 0, NULL, 0) ||
            unzGetFilePos64(a->zip, &m.place))
            return DAMAGED(error);
        if (!name_matches("*.npy", path))
            continue;
        snprintf(m.name, sizeof m.name, "%.*s", (int)min_size(strlen(path) - 4, NAME_BYTES - 1),
                 path);
        if (a->array_count < LISTED_ARRAYS)
            a->first[a->array_count] = m;
        a->array_count++;
        offer(&a->rows, ROWS_WORD, rows, &m);
        offer(&a->labels, LABELS_WORD, labels, &m);
    }
    if (result != UNZ_END_OF_LIST_OF_FILE)
        return DAMAGED(error);
    if (!a->array_count)
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "it is a zip archive (or .xlsx) without NumPy arrays; unpack it, or save "
                         "it as CSV or .npy");
    if (a->array_count == 1) { /* it holds the rows, whatever its name */
        a->rows = (role){.counts[SPLIT_TRAIN] = 1, .members[SPLIT_TRAIN] = a->first[0]};
        a->labels = (role){0};
    }
    return PITH_OK;
}

/* minizip's "path" is the open stream, which it closes. */
static void *take_stream(void *context, const void *stream, int mode)
{
    (void)context, (void)mode;
    return (void *)stream;
}

/* Close the archive even if this fails. */
static pith_status open_archive(source *in, archive *a, pith_error *error)
{
    FILE *stream;
    if (in->plain_bytes >= 0) {
        stream = pith_stream_of_input(in->fd);
    } else {
        PITH_TRY(pith_source_take(in, SIZE_MAX, &a->copy, error));
        stream = pith_stream_of_memory(a->copy.bytes, a->copy.size);
    }
    if (!stream)
        return OUT_OF_MEMORY(error);
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = take_stream;
    a->zip = unzOpen2_64(stream, &functions);
    return a->zip ? list_arrays(a, error) : DAMAGED(error);
}

static void close_archive(archive *a)
{
    if (a->zip)
        unzClose(a->zip);
    pith_buffer_free(&a->copy);
}

/* The sizes that the archive states reserve nothing: memory grows as the bytes come. */
static pith_status unpack(void *context, void *out, size_t size, size_t *got, pith_error *error)
{
    archive *a = context;
    int count = unzReadCurrentFile(a->zip, out, (unsigned)size);
    *got = count > 0 ? (size_t)count : 0;
    /* Closing a member that has been read to its end compares its checksum. */
    a->damaged |= count < 0 || (count == 0 && unzCloseCurrentFile(a->zip) != UNZ_OK);
    return a->damaged ? DAMAGED(error) : PITH_OK;
}

static pith_status read_member(archive *a, const member *m, const read_request *request,
                               dataset *set, pith_error *error)
{
    a->damaged = unzGoToFilePos64(a->zip, &m->place) || unzOpenCurrentFile(a->zip);
    if (a->damaged)
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "the array %s is damaged, or neither stored nor deflated", m->name);
    source in;
    pith_status status = pith_source_open_reader(&in, unpack, a, error);
    if (status == PITH_OK)
        status = pith_is_npy(&in) ? pith_read_npy(&in, request, set, error)
                                  : PITH_FAIL(error, PITH_BAD_FILE, "it is not a NumPy array");
    /* Bytes left over mean a wrong header, and a checksum that was never reached. */
    if (status == PITH_OK && !set->cut && source_left(&in)) {
        a->damaged = true;
        status = DAMAGED(error);
    }
    pith_source_close(&in);
    return pith_prefix_error(status, m->name, error);
}

/* An array that is not one number a row, such as a matrix of targets, is left out with a notice. */
static pith_status read_labels(archive *a, const member *m, dataset *set, pith_error *error)
{
    read_request plain = {.limit = set->cut ? set->rows : SIZE_MAX};
    dataset array = {0};
    pith_error cause = {0};
    pith_status status = read_member(a, m, &plain, &array, &cause);
    if (status == PITH_OK && array.width != 1)
        status =
            PITH_FAIL(&cause, PITH_BAD_FILE, "%s has %zu values in a row", m->name, array.width);
    if (status == PITH_OK) {
        status = pith_labels_from_array(set, &array, error);
        status = pith_prefix_error(status, m->name, error);
    } else if (status == PITH_BAD_FILE && !a->damaged) {
        pith_name_format(&set->notices, "the labels were not used: %s", cause.message);
        status = PITH_OK;
    } else if (error) {
        *error = cause;
    }
    pith_dataset_clear(&array);
    return status;
}

static pith_status refuse_choice(const archive *a, pith_error *error)
{
    char names[LISTED_ARRAYS * (NAME_BYTES + 2)];
    size_t used = 0;
    for (size_t i = 0; i < min_size(a->array_count, LISTED_ARRAYS); i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "",
                                 a->first[i].name);
    return PITH_FAIL(error, PITH_BAD_FILE,
                     "it is not clear which of its arrays to read: %.300s%s. Save one alone, or "
                     "name them X and y, or x_train, y_train, x_test and y_test",
                     names, a->array_count > LISTED_ARRAYS ? " and more" : "");
}

static pith_status read_split(archive *a, const read_request *request, dataset *set,
                              pith_error *error)
{
    split_kind kind = split_to_read(a->rows.counts, request->options.split);
    if (a->rows.counts[kind] != 1 || a->labels.counts[kind] > 1)
        return refuse_choice(a, error);
    const member *rows = &a->rows.members[kind];
    bool labelled = a->labels.counts[kind] && !request->options.labels;
    PITH_TRY(read_member(a, rows, request, set, error));
    if (a->array_count > 1 + a->labels.counts[kind])
        pith_name_format(&set->notices, "the rows are those of the array %s", rows->name);
    return labelled ? read_labels(a, &a->labels.members[kind], set, error) : PITH_OK;
}

pith_status pith_read_npz(source *in, const read_request *request, dataset *set, pith_error *error)
{
    archive a = {0};
    pith_status status = open_archive(in, &a, error);
    if (status == PITH_OK)
        status = read_split(&a, request, set, error);
    close_archive(&a);
    return status;
}

bool pith_npz_has_test_split(const char *path)
{
    /* A look into a pipe would use up its bytes. */
    if (strcmp(path, "-") == 0 || pith_inspect_path(path).kind != PITH_FILE_REGULAR)
        return false;
    source in;
    archive a = {0};
    bool both = pith_source_open(&in, path, NULL) == PITH_OK && pith_is_zip(&in) &&
                open_archive(&in, &a, NULL) == PITH_OK && a.rows.counts[SPLIT_TRAIN] &&
                split_to_read(a.rows.counts, PITH_SPLIT_TEST) != SPLIT_TRAIN;
    close_archive(&a);
    pith_source_close(&in);
    return both;
}
