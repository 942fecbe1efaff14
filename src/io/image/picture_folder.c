/* Reads image files to rows: one file, or a folder whose subfolders are labels. */
#include "io/dataset/labels.h"
#include "io/dataset/split_name.h"
#include "io/image/picture.h"
#include "os/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct folder_reader {
    const read_request *request;
    dataset *set;
    size_t root_length; /* of the path of the folder that is read */
    size_t transparent, skipped, annotation_folders;
    char first_skipped[128];
    bool labelled, in_split;
} folder_reader;

/* The form that every row must have once `image` is among them: colour if any has colour, and 16
 * bits if any has 16. */
static pith_status widen_rows(const folder_reader *r, const picture *image, pith_error *error)
{
    dataset *set = r->set;
    pith_shape shape = r->request->options.size;
    if (!shape.width) {
        shape.width = image->shape.width;
        shape.height = image->shape.height;
    }
    if (set->rows && (shape.width != set->shape.width || shape.height != set->shape.height))
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "it is %ux%u, but %s is %ux%u; --size WxH brings all images to one size",
                         shape.width, shape.height, (const char *)set->text.bytes, set->shape.width,
                         set->shape.height);
    if (!shape.channels && r->request->model)
        shape.channels = r->request->model->shape.channels;
    if (!shape.channels)
        shape.channels = (uint32_t)max_size(set->shape.channels, image->shape.channels);
    if (shape_values(shape) > PITH_MAX_WIDTH)
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "%ux%ux%u values are past the limit of %u; shrink it with --size WxH",
                         shape.width, shape.height, shape.channels, PITH_MAX_WIDTH);
    return pith_convert_rows(set, shape, set->type == PITH_U16 ? PITH_U16 : image->type, error);
}

static pith_status add_row(folder_reader *r, const picture *image, pith_error *error)
{
    dataset *set = r->set;
    PITH_TRY(widen_rows(r, image, error));
    size_t bytes = set->width * type_bytes(set->type);
    void *row = pith_buffer_room(&set->storage, bytes);
    if (!row)
        return OUT_OF_MEMORY(error);
    set->values = set->storage.bytes;
    set->storage.size += bytes;
    set->rows++;
    r->transparent += image->transparent;
    return pith_convert_image(image->pixels.bytes, image->shape, image->type, row, set->shape,
                              set->type, error);
}

static pith_status add_picture(folder_reader *r, source *in, pith_error *error)
{
    picture image = {0};
    pith_status status = pith_decode_picture(in, r->request->options.size, &image, error);
    if (status == PITH_OK)
        status = add_row(r, &image, error);
    pith_buffer_free(&image.pixels);
    return status;
}

static void give_notices(const folder_reader *r)
{
    if (r->transparent)
        pith_name_format(&r->set->notices, "%zu transparent image%s laid on white", r->transparent,
                         r->transparent == 1 ? " was" : "s were");
    if (r->skipped)
        pith_name_format(&r->set->notices, "skipped %zu file%s not PNG or JPEG, such as %s",
                         r->skipped, r->skipped == 1 ? " that is" : "s that are", r->first_skipped);
}

pith_status pith_read_picture(source *in, const read_request *request, dataset *set,
                              pith_error *error)
{
    folder_reader r = {.request = request, .set = set};
    PITH_TRY(add_picture(&r, in, error));
    give_notices(&r);
    return PITH_OK;
}

static bool named_as_picture(const char *name) { return name_matches("*.@(png|jpg|jpeg)", name); }

/* `name` is the end of `path`, below the folder. Each row carries it, and its first part. */
static pith_status add_file(folder_reader *r, const char *path, const char *name, pith_error *error)
{
    source in;
    pith_status status = pith_source_open(&in, path, error);
    if (status == PITH_OK && pith_is_picture(&in)) {
        const char *slash = strchr(name, '/');
        r->labelled |= slash != NULL;
        pith_dataset_carry(r->set, name, strlen(name), false);
        pith_dataset_carry(r->set, name, slash ? (size_t)(slash - name) : 0, false);
        status = r->set->text.failed ? OUT_OF_MEMORY(error) : add_picture(r, &in, error);
    } else if (named_as_picture(name)) {
        if (status == PITH_OK)
            status = PITH_FAIL(error, PITH_BAD_FILE, "it is %s",
                               source_left(&in) ? "not a PNG or JPEG image" : "empty");
    } else if (status != PITH_STOPPED) {
        status = PITH_OK;
        if (!r->skipped++)
            snprintf(r->first_skipped, sizeof r->first_skipped, "%s", name);
    }
    pith_source_close(&in);
    return pith_prefix_error(status, name, error);
}

/* A folder that is being read, and the one that holds it. */
typedef struct open_folder {
    const char *path;
    pith_file_info identity;
    const struct open_folder *parent;
} open_folder;

static pith_status add_folder(folder_reader *r, const char *path, const open_folder *parent,
                              pith_error *error);

/* Passes over annotations, and refuses a whole data set, whose test images would be trained on. */
static pith_status add_subfolder(folder_reader *r, const open_folder *parent,
                                 const pith_folder_entry *entry, const char *name,
                                 pith_error *error)
{
    if (pith_holds_annotations(parent->path, entry->name)) {
        if (!r->annotation_folders++)
            pith_name_format(&r->set->notices, "skipped %s/, which holds annotations", name);
        return PITH_OK;
    }
    if (!r->in_split && pith_folder_has_split(entry->path, PITH_SPLIT_TRAIN))
        return PITH_FAIL(error, PITH_INVALID,
                         "%.100s/ is a data set with splits of its own; name one such set, as in "
                         "%.200s",
                         name, entry->path);
    return add_folder(r, entry->path, parent, error);
}

static pith_status add_entry(folder_reader *r, const open_folder *parent,
                             const pith_folder_entry *entry, pith_error *error)
{
    const char *name = entry->path + r->root_length;
    name += strspn(name, "/");
    if (pith_is_hidden_name(entry->name) || entry->kind == PITH_FILE_DEVICE ||
        entry->kind == PITH_FILE_PIPE)
        return PITH_OK;
    if (entry->kind == PITH_FILE_FOLDER)
        return add_subfolder(r, parent, entry, name, error);
    r->set->cut = r->set->rows == r->request->limit;
    return r->set->cut ? PITH_OK : add_file(r, entry->path, name, error);
}

static pith_status add_folder(folder_reader *r, const char *path, const open_folder *parent,
                              pith_error *error)
{
    const open_folder self = {path, pith_inspect_path(path), parent};
    for (; parent; parent = parent->parent)
        if (pith_same_file(parent->identity, self.identity))
            return PITH_OK; /* a link back up the tree */
    pith_listing listing;
    if (!pith_list_folder(path, &listing))
        return PITH_FAIL(error, PITH_IO, "cannot read %s: %s", path, strerror(errno));
    pith_status status = PITH_OK;
    for (size_t i = 0; i < listing.count && status == PITH_OK && !r->set->cut; i++)
        status = add_entry(r, &self, &listing.entries[i], error);
    pith_free_listing(&listing);
    return status;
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
    folder_reader r = {.request = request, .set = set};
    char *subfolder;
    PITH_TRY(
        pith_find_split_folder(path, request->options.split, &subfolder, &set->notices, error));
    r.in_split = subfolder != NULL;
    const char *root = subfolder ? subfolder : path;
    r.root_length = strlen(root);
    pith_status status = add_folder(&r, root, NULL, error);
    free(subfolder);
    PITH_TRY(status);
    if (!set->rows)
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "the folder holds no PNG or JPEG images, and no MNIST-style files such as "
                         "train-images-idx3-ubyte");
    if (set->text_starts.failed)
        return OUT_OF_MEMORY(error);
    give_notices(&r);
    pith_name_add(&set->carried, "file");
    if (!r.labelled || request->options.labels) {
        carry_names_only(set);
        return PITH_OK;
    }
    pith_name_add(&set->carried, "label");
    return pith_labels_from_column(set, request, 1, error);
}
