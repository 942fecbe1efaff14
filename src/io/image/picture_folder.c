/* Reads image files to rows: one file, or a folder whose subfolders are labels. */
#include "io/dataset/labels.h"
#include "io/image/picture.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

typedef struct album {
    const read_request *request;
    dataset *set;
    size_t transparent, skipped;
    char first_skipped[128];
    bool labelled;
} album;

/* The form that every row must have once `image` is among them: colour if any has colour, and 16
 * bits if any has 16. */
static pith_status widen_rows(const album *a, const picture *image, pith_error *error)
{
    dataset *set = a->set;
    pith_shape shape = a->request->options.size;
    if (!shape.width) {
        shape.width = image->shape.width;
        shape.height = image->shape.height;
    }
    if (set->rows && (shape.width != set->shape.width || shape.height != set->shape.height))
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "it is %ux%u, but %s is %ux%u; --size WxH brings all images to one size",
                         shape.width, shape.height, (const char *)set->text.bytes, set->shape.width,
                         set->shape.height);
    if (!shape.channels && a->request->model)
        shape.channels = a->request->model->shape.channels;
    if (!shape.channels)
        shape.channels = (uint32_t)max_size(set->shape.channels, image->shape.channels);
    if (shape_values(shape) > PITH_MAX_WIDTH)
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "%ux%ux%u values are past the limit of %u; shrink it with --size WxH",
                         shape.width, shape.height, shape.channels, PITH_MAX_WIDTH);
    return pith_convert_rows(set, shape, set->type == PITH_U16 ? PITH_U16 : image->type, error);
}

static pith_status add_row(album *a, const picture *image, pith_error *error)
{
    dataset *set = a->set;
    PITH_TRY(widen_rows(a, image, error));
    size_t bytes = set->width * type_bytes(set->type);
    void *row = pith_buffer_room(&set->storage, bytes);
    if (!row)
        return OUT_OF_MEMORY(error);
    set->values = set->storage.bytes;
    set->storage.size += bytes;
    set->rows++;
    a->transparent += image->transparent;
    return pith_convert_image(image->pixels.bytes, image->shape, image->type, row, set->shape,
                              set->type, error);
}

static pith_status add_picture(album *a, source *in, pith_error *error)
{
    picture image = {0};
    pith_status status = pith_decode_picture(in, a->request->options.size, &image, error);
    if (status == PITH_OK)
        status = add_row(a, &image, error);
    pith_buffer_free(&image.pixels);
    return status;
}

static void give_notices(const album *a)
{
    if (a->transparent)
        pith_list_format(&a->set->notices, "%zu transparent image%s laid on white", a->transparent,
                         a->transparent == 1 ? " was" : "s were");
    if (a->skipped)
        pith_list_format(&a->set->notices, "skipped %zu file%s not PNG or JPEG, such as %s",
                         a->skipped, a->skipped == 1 ? " that is" : "s that are", a->first_skipped);
}

pith_status pith_read_picture(source *in, const read_request *request, dataset *set,
                              pith_error *error)
{
    album a = {.request = request, .set = set};
    PITH_TRY(add_picture(&a, in, error));
    give_notices(&a);
    return PITH_OK;
}

static bool named_as_picture(const char *name)
{
    return fnmatch("*.@(png|jpg|jpeg)", name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* `name` is the end of `path`, below the folder. Each row carries it, and its first part. */
static pith_status add_file(album *a, const char *path, const char *name, pith_error *error)
{
    source in;
    pith_status status = pith_source_open(&in, path, error);
    if (status == PITH_OK && pith_is_picture(&in)) {
        const char *slash = strchr(name, '/');
        a->labelled |= slash != NULL;
        pith_dataset_carry(a->set, name, strlen(name), false);
        pith_dataset_carry(a->set, name, slash ? (size_t)(slash - name) : 0, false);
        status = a->set->text.failed ? OUT_OF_MEMORY(error) : add_picture(a, &in, error);
    } else if (named_as_picture(name)) {
        if (status == PITH_OK)
            status = PITH_FAIL(error, PITH_BAD_FILE, "it is %s",
                               source_left(&in) ? "not a PNG or JPEG image" : "empty");
    } else if (status != PITH_STOPPED) {
        status = PITH_OK;
        if (!a->skipped++)
            snprintf(a->first_skipped, sizeof a->first_skipped, "%s", name);
    }
    pith_source_close(&in);
    return pith_prefix_error(status, name, error);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_hidden(const FTSENT *entry)
{
    return entry->fts_level > 0 &&
           (entry->fts_name[0] == '.' || strcmp(entry->fts_name, "__MACOSX") == 0);
}

static pith_status add_tree(album *a, FTS *tree, size_t root_length, pith_error *error)
{
    for (FTSENT *entry; (entry = fts_read(tree));) {
        const char *name = entry->fts_path + min_size(root_length, entry->fts_pathlen);
        name += strspn(name, "/");
        int kind = entry->fts_info;
        if (is_hidden(entry)) {
            fts_set(tree, entry, FTS_SKIP);
        } else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) {
            return PITH_FAIL(error, PITH_IO, "cannot read %s: %s", entry->fts_path,
                             strerror(entry->fts_errno));
        } else if (kind == FTS_F || kind == FTS_SLNONE) {
            a->set->cut = a->set->rows == a->request->limit;
            if (a->set->cut)
                break;
            PITH_TRY(add_file(a, entry->fts_path, name, error));
        }
    }
    return PITH_OK;
}

static pith_status add_folder(album *a, const char *path, pith_error *error)
{
    char *roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!tree)
        return PITH_FAIL(error, PITH_IO, "%s", strerror(errno));
    size_t root_length = strlen(path);
    pith_status status = add_tree(a, tree, root_length, error);
    fts_close(tree);
    return status;
}

char *pith_split_subfolder(const char *path, pith_split split)
{
    char *folders[2] = {NULL, NULL};
    bool both = true;
    for (size_t i = 0; i < 2; i++) {
        if (asprintf(&folders[i], "%s/%s", path, i == PITH_SPLIT_TEST ? "test" : "train") < 0)
            folders[i] = NULL;
        both = both && folders[i] && pith_is_folder(folders[i]);
    }
    char *chosen = both ? strdup(folders[split == PITH_SPLIT_TEST]) : NULL;
    free(folders[0]);
    free(folders[1]);
    return chosen;
}

/* Keeps each row's file name, and leaves out its subfolder. */
static void carry_names_only(dataset *set)
{
    size_t *starts = set->text_starts.bytes;
    for (size_t row = 0; row < set->rows; row++)
        starts[row] = starts[2 * row];
}

pith_status pith_read_picture_folder(const char *path, const read_request *request, dataset *set,
                                     pith_error *error)
{
    album a = {.request = request, .set = set};
    char *subfolder = pith_split_subfolder(path, request->options.split);
    pith_status status = add_folder(&a, subfolder ? subfolder : path, error);
    free(subfolder);
    PITH_TRY(status);
    if (!set->rows)
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "the folder holds no PNG or JPEG images, and no MNIST-style files such as "
                         "train-images-idx3-ubyte");
    if (set->text_starts.failed)
        return OUT_OF_MEMORY(error);
    give_notices(&a);
    pith_list_add(&set->carried, "file");
    if (!a.labelled || request->options.labels) {
        carry_names_only(set);
        return PITH_OK;
    }
    pith_list_add(&set->carried, "label");
    return pith_labels_from_column(set, request, 1, error);
}
