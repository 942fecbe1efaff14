/* Gives each column its role, and each feature its place in a row. */
#include "io/table/table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NAMES_SHOWN = 8 };

static const char *name_of(const table *t, size_t i) { return list_at(&t->set->header, i); }

static pith_status no_such_column(const table *t, pith_status status, const char *name,
                                  const char *asker, pith_error *error)
{
    char known[256] = "";
    for (size_t i = 0, at = 0; i < min_size(t->width, NAMES_SHOWN) && at < sizeof known; i++)
        at += (size_t)snprintf(known + at, sizeof known - at, "%s%s", i ? ", " : "", name_of(t, i));
    return PITH_FAIL(error, status, "it has no column '%.100s', which %s; it has %s%s", name, asker,
                     known, t->width > NAMES_SHOWN ? ", ..." : "");
}

/* Gives `role` to each column in the comma-separated list, and slots in the list's order. */
static pith_status assign_listed(table *t, const char *list, column_role role, const char *asker,
                                 pith_error *error)
{
    char *copy = strdup(list), *rest = copy;
    pith_status status = copy ? PITH_OK : OUT_OF_MEMORY(error);
    bool one_name = role == ROLE_LABEL || pith_list_find(&t->set->header, list) >= 0;
    for (char *name; status == PITH_OK && (name = strsep(&rest, one_name ? "" : ","));) {
        name += strspn(name, " ");
        ptrdiff_t i = pith_list_find(&t->set->header, name);
        if (i < 0) {
            status = no_such_column(t, PITH_INVALID, name, asker, error);
        } else if (t->columns[i].asked_for) {
            status = PITH_FAIL(error, PITH_INVALID, "the options name the column '%s' twice", name);
        } else {
            t->columns[i].role = role;
            t->columns[i].asked_for = true;
            t->columns[i].slot = role == ROLE_FEATURE ? t->set->width++ : 0;
        }
    }
    free(copy);
    return status;
}

static size_t count_role(const table *t, column_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < t->width; i++)
        count += t->columns[i].role == role;
    return count;
}

static void set_aside_features(table *t)
{
    for (size_t i = 0; i < t->width; i++)
        if (t->columns[i].role == ROLE_FEATURE && !t->columns[i].asked_for)
            t->columns[i].role = ROLE_EXTRA;
}

static void number_features(table *t)
{
    for (size_t i = 0; i < t->width; i++)
        if (t->columns[i].role == ROLE_FEATURE)
            t->columns[i].slot = t->set->width++;
}

/* The model's own label column, else one named "label". `names` stand for the file's. */
static void find_label(table *t, const name_list *names)
{
    const dataset *model = t->request->model;
    ptrdiff_t found = -1;
    if (count_role(t, ROLE_LABEL) || t->request->options.labels)
        return;
    if (model && model->label_column.count && (t->has_header || names != &t->set->header))
        found = pith_list_find(names, list_at(&model->label_column, 0));
    for (size_t i = 0; found < 0 && i < t->width; i++)
        if (strcasecmp(list_at(names, i), "label") == 0 &&
            !(model && pith_list_find(&model->columns, list_at(names, i)) >= 0))
            found = (ptrdiff_t)i;
    if (found >= 0 && !t->columns[found].asked_for)
        t->columns[found].role = ROLE_LABEL;
}

/* One number more than an image has pixels is its label: the last if so named, else the first. */
static void find_pixel_label(table *t)
{
    pith_shape shape = t->request->options.shape;
    size_t pixels = shape.width ? (size_t)shape.width * shape.height : t->request->width;
    size_t features = count_role(t, ROLE_FEATURE), i = t->width - 1;
    if (pixels < 2 || features < pixels || features % pixels != 1 || count_role(t, ROLE_LABEL))
        return;
    if (t->columns[i].role != ROLE_FEATURE ||
        !pith_word_among(name_of(t, i), strlen(name_of(t, i)), "class target digit y"))
        for (i = 0; t->columns[i].role != ROLE_FEATURE;)
            i++;
    t->columns[i].role = ROLE_LABEL;
}

/* The first of the model's columns that `names` lack, or NULL. */
static const char *first_absent(const name_list *wanted, const name_list *names)
{
    for (size_t slot = 0; slot < wanted->count; slot++)
        if (pith_list_find(names, list_at(wanted, slot)) < 0)
            return list_at(wanted, slot);
    return NULL;
}

static pith_status match_by_name(table *t, const name_list *names, pith_error *error)
{
    const name_list *wanted = &t->request->model->columns;
    find_label(t, names);
    set_aside_features(t);
    for (size_t slot = 0; slot < wanted->count; slot++) {
        table_column *c = &t->columns[pith_list_find(names, list_at(wanted, slot))];
        if (c->asked_for || c->role == ROLE_FEATURE)
            return PITH_FAIL(error, PITH_INVALID, "the model needs the column '%s'",
                             list_at(wanted, slot));
        c->role = ROLE_FEATURE;
        c->slot = t->set->width++;
    }
    return PITH_OK;
}

/* If the columns that look like features are too few for the model, and all that could be are just
 * enough, it takes those. */
static void match_by_position(table *t)
{
    size_t possible = 0;
    for (size_t i = 0; i < t->width; i++)
        possible += !t->columns[i].asked_for && t->columns[i].role != ROLE_LABEL;
    for (size_t i = 0; possible == t->request->width && i < t->width; i++)
        if (!t->columns[i].asked_for && t->columns[i].role != ROLE_LABEL)
            t->columns[i].role = ROLE_FEATURE;
}

/* In lower case, and without spaces, hyphens and underscores. */
static const char *folded(const char *name, buffer *space)
{
    char *out = pith_buffer_room(space, strlen(name) + 1);
    if (!out)
        return "";
    for (; *name; name++)
        if (!strchr(" -_", *name))
            *out++ = (char)(*name >= 'A' && *name <= 'Z' ? *name + 'a' - 'A' : *name);
    *out = '\0';
    return space->bytes;
}

/* A column that the file lacks may be there in another spelling: "Flow Rate" for flow_rate. */
static pith_status respell_header(table *t, pith_error *error)
{
    const dataset *model = t->request->model;
    name_list keys = {0}, respelled = {0};
    buffer space = {0};
    for (size_t i = 0; i < model->columns.count; i++)
        pith_list_add(&keys, folded(list_at(&model->columns, i), &space));
    for (size_t i = 0; i < t->width; i++) {
        const char *name = name_of(t, i);
        ptrdiff_t like = pith_list_find(&keys, folded(name, &space));
        const char *known = like < 0 ? name : list_at(&model->columns, (size_t)like);
        bool taken =
            pith_list_find(&t->set->header, known) >= 0 || pith_list_find(&respelled, known) >= 0;
        pith_list_add(&respelled,
                      taken || pith_list_find(&model->header, name) >= 0 ? name : known);
    }
    bool failed = keys.failed || space.failed || respelled.failed || !respelled.count;
    pith_list_free(&t->set->header);
    t->set->header = respelled;
    pith_list_free(&keys);
    pith_buffer_free(&space);
    return failed ? OUT_OF_MEMORY(error) : PITH_OK;
}

static pith_status choose_features(table *t, pith_error *error)
{
    const dataset *model = t->request->model;
    const name_list *own = &t->set->header;
    bool codes = t->request->options.codes;
    bool model_named = model && model->header.count && !pith_list_counts_up(&model->header, 1);
    if (model && t->has_header && (model_named || codes)) {
        PITH_TRY(respell_header(t, error));
        const char *absent = first_absent(&model->columns, own);
        if (!absent)
            return match_by_name(t, own, error);
        if (!codes)
            return no_such_column(t, PITH_BAD_DATA, absent, "the model was trained on", error);
    }
    if (model_named && !t->has_header)
        pith_list_format(&t->set->notices,
                         "there is no header, so columns are taken in the training data's order");
    if (model && model->header.count == t->width && !first_absent(&model->columns, &model->header))
        return match_by_name(t, &model->header, error);
    find_label(t, own);
    if (t->request->wants_pixels)
        find_pixel_label(t);
    if (model)
        match_by_position(t);
    number_features(t);
    return PITH_OK;
}

static pith_status assign_roles(table *t, pith_error *error)
{
    const pith_read_options *options = &t->request->options;
    if (options->label_column)
        PITH_TRY(
            assign_listed(t, options->label_column, ROLE_LABEL, "--label-column names", error));
    if (options->ignore)
        PITH_TRY(assign_listed(t, options->ignore, ROLE_IGNORED, "--ignore names", error));
    /* A model's own names outrank a list of the same ones, whose order might differ. */
    const dataset *model = t->request->model;
    if (!options->columns || (model && model->header.count && t->has_header &&
                              !first_absent(&model->columns, &t->set->header)))
        return choose_features(t, error);
    PITH_TRY(assign_listed(t, options->columns, ROLE_FEATURE, "--columns names", error));
    find_label(t, &t->set->header);
    set_aside_features(t);
    return PITH_OK;
}

static void report_carried(table *t)
{
    static const char *const reasons[] = {
        [ROLE_LABEL] = "the label",  [ROLE_INDEX] = "an index", [ROLE_ID] = "an ID",
        [ROLE_TIME] = "a timestamp", [ROLE_TEXT] = "text",      [ROLE_EMPTY] = "empty",
        [ROLE_IGNORED] = "ignored",  [ROLE_EXTRA] = "not used"};
    char text[NAMES_SHOWN * 100] = "", more[48] = "";
    size_t at = 0, shown = 0;
    for (size_t i = 0; i < t->width && shown < NAMES_SHOWN; i++)
        if (t->columns[i].role >= ROLE_LABEL)
            at += (size_t)snprintf(text + at, sizeof text - at, "%s%s%.64s (%s)",
                                   shown++ ? ", " : "", t->has_header ? "" : "column ",
                                   name_of(t, i), reasons[t->columns[i].role]);
    if (t->set->carried.count > shown)
        snprintf(more, sizeof more, " and %zu more", t->set->carried.count - shown);
    if (shown)
        pith_list_format(&t->set->notices, "set aside: %s%s", text, more);
}

static pith_status list_columns(table *t, pith_error *error)
{
    dataset *set = t->set;
    size_t *by_slot = calloc(set->width, sizeof *by_slot);
    if (!by_slot)
        return OUT_OF_MEMORY(error);
    t->label = -1;
    for (size_t i = 0; i < t->width; i++) {
        const table_column *c = &t->columns[i];
        if (c->role == ROLE_FEATURE)
            by_slot[c->slot] = i;
        if (c->role == ROLE_LABEL)
            t->label = (ptrdiff_t)set->carried.count;
        if (c->role >= ROLE_LABEL)
            pith_list_add(&set->carried, name_of(t, i));
        if (c->role != ROLE_UNUSED)
            t->fewest_cells = i + 1;
    }
    const dataset *model = t->request->model;
    if (model && (!t->has_header || !model->header.count) && model->columns.count == set->width &&
        !pith_list_counts_up(&model->columns, 1))
        pith_list_add_all(&set->columns, &model->columns);
    for (size_t slot = set->columns.count; slot < set->width; slot++)
        pith_list_add(&set->columns, name_of(t, by_slot[slot]));
    free(by_slot);
    return set->carried.failed ? OUT_OF_MEMORY(error) : PITH_OK;
}

pith_status pith_choose_columns(table *t, pith_error *error)
{
    PITH_TRY(assign_roles(t, error));
    if (!t->set->width)
        return PITH_FAIL(error, PITH_BAD_FILE, "%s",
                         t->rows_seen ? "every column of numbers was set aside; name the features "
                                        "with --columns"
                                      : "it holds no rows of numbers");
    for (size_t i = 0; i < t->width; i++)
        if (t->columns[i].role == ROLE_FEATURE && t->columns[i].doubtful)
            return PITH_FAIL(error, PITH_BAD_FILE,
                             "column '%.100s' has numbers such as 1%c234, where the mark could be "
                             "decimal or for thousands; give the decimal mark with --decimal",
                             name_of(t, i), t->point);
    PITH_TRY(list_columns(t, error));
    report_carried(t);
    return PITH_OK;
}
