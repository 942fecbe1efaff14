/* Finds the files of an MNIST-style folder. */
#include "io/image/picture.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* `folder`, taken literally, then the patterns `place`, `split` and `kind`. */
static char *make_pattern(const char *folder, const char *place, const char *split,
                          const char *kind)
{
    buffer literal = {0};
    for (; *folder; folder++) {
        if (strchr("\\*?[]{},", *folder))
            pith_buffer_add(&literal, "\\", 1);
        pith_buffer_add(&literal, folder, 1);
    }
    pith_buffer_add(&literal, "", 1);
    char *pattern = NULL;
    if (literal.failed || asprintf(&pattern, "%s/%s*%s[-_.]%s{,.gz,.npy,[-_.]idx*}",
                                   (char *)literal.bytes, place, split, kind) < 0)
        pattern = NULL;
    pith_buffer_free(&literal);
    return pattern;
}

/* The length of what precedes the last `kind` in the path: it tells one data set from another. */
static size_t stem_length(const char *path, const char *kind)
{
    const char *last = path;
    for (const char *found = path; (found = strstr(found, kind)); found++)
        last = found;
    return (size_t)(last - path);
}

/* Of copies of one file, takes the shortest name: the unpacked one, and no partial download. */
static pith_status choose(const glob_t *found, const char *kind, char **path, pith_error *error)
{
    const char *best = NULL;
    for (size_t i = 0; i < found->gl_pathc; i++) {
        const char *next = found->gl_pathv[i];
        if (pith_is_folder(next))
            continue;
        if (best && strncmp(best, next, stem_length(best, kind) + 1) != 0)
            return PITH_FAIL(error, PITH_INVALID, "both %s and %s could be meant; name one", best,
                             next);
        if (!best || strlen(next) < strlen(best))
            best = next;
    }
    *path = best ? strdup(best) : NULL;
    return best && !*path ? OUT_OF_MEMORY(error) : PITH_OK;
}

static pith_status find(const char *folder, const char *place, pith_split split, const char *kind,
                        char **path, pith_error *error)
{
    char *pattern =
        make_pattern(folder, place, split == PITH_SPLIT_TEST ? "{t10k,test}" : "train", kind);
    if (!pattern)
        return OUT_OF_MEMORY(error);
    glob_t found = {0};
    pith_status status = PITH_OK;
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        status = choose(&found, kind, path, error);
    globfree(&found);
    free(pattern);
    return status;
}

pith_status pith_find_mnist(const char *folder, pith_split split, mnist_files *files,
                            pith_error *error)
{
    static const char *const places[] = {"", "raw/", "*/raw/"}; /* the last two are torchvision's */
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
