/* Tells a folder of splits (train/, test/, val/) from a folder of classes. */
#include "io/dataset/split_name.h"
#include "io/image/picture.h"
#include "os/input.h"

#include <stdlib.h>
#include <string.h>

static const char *const split_patterns[] =
    SPLIT_PATTERNS("?(set|data|dataset|split|images|imgs|seg|+([0-9]))");

/* The subfolders of one folder, by what their names say. */
typedef struct subfolders {
    size_t splits[SPLIT_KINDS];
    char names[SPLIT_KINDS][NAME_MAX + 1]; /* one of each kind */
    size_t others;                         /* neither splits nor annotations */
    bool has_images;                       /* one is named so */
} subfolders;

static char *path_in(const char *folder, const char *name)
{
    char *path;
    return asprintf(&path, "%s/%s", folder, name) < 0 ? NULL : path;
}

bool pith_is_hidden_name(const char *name)
{
    return name[0] == '.' || strcmp(name, "__MACOSX") == 0;
}

#define GROUND_TRUTH "ground?([-_ ])truth*"
#define ANNOTATIONS "@(" GROUND_TRUTH "|gt|@(mask|label|annotation|segmentation)?(s))"

/* A folder that cannot be listed has none; the walk over its files reports why. */
static subfolders list_subfolders(const char *folder)
{
    subfolders found = {0};
    pith_listing listing;
    pith_list_folder(folder, &listing);
    for (size_t i = 0; i < listing.count; i++) {
        const pith_folder_entry *entry = &listing.entries[i];
        if (entry->kind != PITH_FILE_FOLDER || pith_is_hidden_name(entry->name))
            continue;
        split_kind kind = split_named(split_patterns, entry->name);
        if (kind < SPLIT_KINDS) {
            found.splits[kind]++;
            snprintf(found.names[kind], sizeof found.names[kind], "%s", entry->name);
        }
        found.others += kind == SPLIT_KINDS && !name_matches(ANNOTATIONS, entry->name);
        found.has_images |= name_matches("@(image|img)?(s)", entry->name);
    }
    pith_free_listing(&listing);
    return found;
}

bool pith_holds_annotations(const char *folder, const char *name)
{
    /* "mask" or "gt" can also be a class, but not beside "images". */
    return name_matches(GROUND_TRUTH, name) ||
           (name_matches(ANNOTATIONS, name) && list_subfolders(folder).has_images);
}

/* As in bus/, car/, train/: no other split, several other folders, and no classes of its own. */
static bool train_may_be_a_class(const char *folder, const subfolders *found)
{
    if (split_to_read(found->splits, PITH_SPLIT_TEST) != SPLIT_TRAIN || found->others < 2)
        return false;
    char *path = path_in(folder, found->names[SPLIT_TRAIN]);
    bool flat = path && !list_subfolders(path).others;
    free(path);
    return flat;
}

bool pith_folder_has_split(const char *folder, pith_split split)
{
    subfolders found = list_subfolders(folder);
    if (!found.splits[SPLIT_TRAIN] || train_may_be_a_class(folder, &found))
        return false;
    return split == PITH_SPLIT_TRAIN || split_to_read(found.splits, split) != SPLIT_TRAIN;
}

pith_status pith_find_split_folder(const char *folder, pith_split split, char **path,
                                   name_set *notices, pith_error *error)
{
    subfolders found = list_subfolders(folder);
    *path = NULL;
    if (!found.splits[SPLIT_TRAIN])
        return PITH_OK;
    split_kind kind = split_to_read(found.splits, split);
    const char *name = found.names[kind];
    if (found.splits[kind] > 1)
        return PITH_FAIL(error, PITH_INVALID,
                         "%zu folders, such as %s/, could be the %s split; name one of them",
                         found.splits[kind], name, kind == SPLIT_TRAIN ? "training" : "test");
    if (train_may_be_a_class(folder, &found))
        return PITH_FAIL(error, PITH_INVALID,
                         "%s/ could be the training split or one class among %zu; name it to read "
                         "it alone, or rename it if it is a class",
                         name, found.others + 1);
    if (found.others || (kind == SPLIT_TRAIN && split == PITH_SPLIT_TEST))
        pith_name_format(notices, "only the images in %s/ were read", name);
    *path = path_in(folder, name);
    return *path ? PITH_OK : OUT_OF_MEMORY(error);
}
