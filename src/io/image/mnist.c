/* Finds the files of an MNIST-style folder. */
#include "io/image/picture.h"
#include "os/input.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* The length of what precedes the last `kind` in the path: it tells one data set from another. */
static size_t stem_length(const char *path, const char *kind)
{
    const char *last = path;
    for (const char *found = path; (found = strstr(found, kind)); found++)
        last = found;
    return (size_t)(last - path);
}

typedef struct search {
    const char *kind; /* "images" or "labels" */
    char pattern[96]; /* of the file's name */
    char **best;      /* the path found so far, or NULL */
} search;

/* Of copies of one file, takes the shortest name: the unpacked one, and no partial download. */
static pith_status offer(const search *s, const char *path, pith_error *error)
{
    const char *best = *s->best;
    if (best && strncmp(best, path, stem_length(best, s->kind) + 1) != 0)
        return PITH_FAIL(error, PITH_INVALID, "both %s and %s could be meant; name one", best,
                         path);
    if (best && strlen(best) <= strlen(path))
        return PITH_OK;
    free(*s->best);
    *s->best = strdup(path);
    return *s->best ? PITH_OK : OUT_OF_MEMORY(error);
}

static pith_status look_in(const search *s, const char *folder, pith_error *error)
{
    pith_listing listing;
    pith_list_folder(folder, &listing);
    pith_status status = PITH_OK;
    for (size_t i = 0; i < listing.count && status == PITH_OK; i++) {
        const pith_folder_entry *entry = &listing.entries[i];
        if (entry->kind != PITH_FILE_FOLDER &&
            fnmatch(s->pattern, entry->name, FNM_EXTMATCH | FNM_PERIOD) == 0)
            status = offer(s, entry->path, error);
    }
    pith_free_listing(&listing);
    return status;
}

/* torchvision keeps the files in NAME/raw/. */
static pith_status look_in_raw(const search *s, const char *folder, pith_error *error)
{
    pith_path_text raw;
    snprintf(raw.text, sizeof raw.text, "%s/raw", folder);
    return look_in(s, raw.text, error);
}

static pith_status look_in_each_raw(const search *s, const char *folder, pith_error *error)
{
    pith_listing listing;
    pith_list_folder(folder, &listing);
    pith_status status = PITH_OK;
    for (size_t i = 0; i < listing.count && status == PITH_OK; i++) {
        const pith_folder_entry *entry = &listing.entries[i];
        if (entry->kind == PITH_FILE_FOLDER && !pith_is_hidden_name(entry->name))
            status = look_in_raw(s, entry->path, error);
    }
    pith_free_listing(&listing);
    return status;
}

typedef pith_status (*look_fn)(const search *s, const char *folder, pith_error *error);

static pith_status find(const char *folder, look_fn look, pith_split split, const char *kind,
                        char **path, pith_error *error)
{
    search s = {.kind = kind, .best = path};
    snprintf(s.pattern, sizeof s.pattern, "*%s[-_.]%s?(.gz|.npy|[-_.]idx*)",
             split == PITH_SPLIT_TEST ? "@(t10k|test)" : "train", kind);
    *path = NULL;
    return look(&s, folder, error);
}

pith_status pith_find_mnist(const char *folder, pith_split split, mnist_files *files,
                            pith_error *error)
{
    static const look_fn places[] = {look_in, look_in_raw, look_in_each_raw};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        PITH_TRY(find(folder, places[i], split, "images", &files->images, error));
        if (files->images)
            return find(folder, places[i], split, "labels", &files->labels, error);
    }
    return PITH_OK;
}

void pith_mnist_free(mnist_files *files)
{
    free(files->images);
    free(files->labels);
}
