/* Settles which columns are the features and the label: by the options, then by the model, then by
 * what each column looks like. */
#include "schema/owned.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_SHOWN = 8 };

typedef struct matcher {
    owned_schema *schema;
    const pith_source *source;
    pith_column *columns; /* [count], the schema's */
    size_t count;
    bool *settled;   /* [count]: an option or the model has given it its role */
    name_set wanted; /* the names of the model's features, in the order of a row */
    size_t *found;   /* [wanted.count]: the column of each, or SIZE_MAX */
} matcher;

static pith_status no_such_column(const matcher *m, pith_status status, const char *name,
                                  const char *asker, const char *verb, pith_error *error)
{
    char present[256] = "";
    for (size_t i = 0, at = 0; i < min_size(m->count, NAMES_SHOWN) && at < sizeof present; i++)
        at += (size_t)snprintf(present + at, sizeof present - at, "%s%s", i ? ", " : "",
                               m->columns[i].name);
    return PITH_FAIL(error, status, "it has no column '%.100s', which %s %s; it has %s%s", name,
                     asker, verb, present, m->count > NAMES_SHOWN ? ", ..." : "");
}

static void settle(matcher *m, size_t i, pith_role role)
{
    m->settled[i] = true;
    m->columns[i].role = role;
    m->columns[i].feature = role == PITH_ROLE_FEATURE ? m->schema->view.width++ : 0;
}

/* Gives `role` to each column in the list; features take their places in the list's order. */
static pith_status assign_listed(matcher *m, const char *list, pith_role role, const char *option,
                                 pith_error *error)
{
    const name_set *names = &m->schema->column_names;
    char separator[2] = {m->source->separator ? m->source->separator : ','};
    if (role == PITH_ROLE_LABEL || pith_name_find(names, list) >= 0)
        separator[0] = '\0';
    char *copy = strdup(list), *rest = copy;
    pith_status status = copy ? PITH_OK : SCHEMA_NO_MEMORY(error);
    for (char *name; status == PITH_OK && (name = strsep(&rest, separator));) {
        if (pith_name_find(names, name) < 0)
            name += strspn(name, " ");
        ptrdiff_t i = pith_name_find(names, name);
        if (i < 0)
            status = no_such_column(m, PITH_INVALID, name, option, "names", error);
        else if (m->settled[i])
            status = PITH_FAIL(error, PITH_INVALID, "the options name the column '%s' twice", name);
        else
            settle(m, (size_t)i, role);
    }
    free(copy);
    return status;
}

static size_t count_role(const matcher *m, pith_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < m->count; i++)
        count += m->columns[i].role == role;
    return count;
}

/* ---- The label ---- */

/* `name` stands for that of column i. `own` is the model's label column, or NULL. */
static label_rank rank_column(const matcher *m, size_t i, const char *name, const pith_column *own)
{
    label_rank rank = pith_rank_label(name);
    if (own && strcmp(name, own->name) == 0)
        return rank > LABEL_ANNOTATION && !m->source->conditional ? rank : LABEL_CHOSEN;
    return rank && pith_is_measured(&m->source->columns[i].profile, rank) ? LABEL_ANNOTATION : rank;
}

/* A series is often saved as a time and a "target". That stays a feature if there is no other. */
static void keep_lone_target(matcher *m)
{
    size_t target = SIZE_MAX;
    for (size_t i = 0; i < m->count; i++) {
        const pith_profile *p = &m->source->columns[i].profile;
        if (m->columns[i].role != PITH_ROLE_FEATURE || p->words > p->numbers)
            continue;
        label_rank rank = pith_rank_label(m->columns[i].name);
        if (!rank)
            return;
        target = rank == LABEL_TARGET ? i : target;
    }
    if (target == SIZE_MAX)
        return;
    settle(m, target, PITH_ROLE_FEATURE);
    pith_name_format(&m->schema->notices,
                     "%s is named like a label, but is kept as the only feature",
                     m->columns[target].name);
}

/* Sets aside every column with a label's name, and makes the best of them the label. The names are
 * those of `named`: the source's own columns, or the model's in their stead. */
static void find_labels(matcher *m, const pith_column *named)
{
    const pith_source *source = m->source;
    bool numbered = !source->has_header && named == m->columns;
    const pith_column *own = source->known && !numbered ? pith_label_column(source->known) : NULL;
    bool wanted = !source->labels_apart && !count_role(m, PITH_ROLE_LABEL);
    size_t best = 0;
    label_rank best_rank = LABEL_ANNOTATION;
    for (size_t i = 0; i < m->count; i++) {
        pith_column *c = &m->columns[i];
        label_rank rank =
            m->settled[i] || c->type ? NOT_A_LABEL : rank_column(m, i, named[i].name, own);
        if (!rank)
            continue;
        bool usable = wanted && !(source->conditional && rank == LABEL_ANOMALY_MARK);
        bool empty = c->role == PITH_ROLE_EMPTY && !source->first_row_only;
        settle(m, i, PITH_ROLE_OTHER_LABEL);
        if (empty && rank > LABEL_TARGET && rank != LABEL_CHOSEN)
            rank = LABEL_TARGET;
        if (usable && rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    if (best_rank > LABEL_ANNOTATION)
        m->columns[best].role = PITH_ROLE_LABEL;
}

/* One number more than an image has pixels is its label: the last if so named, else the first. */
static void find_pixel_label(matcher *m)
{
    const pith_source *source = m->source;
    size_t pixels = source->shape.width ? (size_t)source->shape.width * source->shape.height
                    : source->known     ? source->known->width
                                        : 0;
    size_t features = count_role(m, PITH_ROLE_FEATURE), i = m->count - 1;
    if (pixels < 2 || features < pixels || features % pixels != 1 || count_role(m, PITH_ROLE_LABEL))
        return;
    const char *last = m->columns[i].name;
    if (m->columns[i].role != PITH_ROLE_FEATURE || !pith_is_among(last, strlen(last), "digit y"))
        for (i = 0; i + 1 < m->count && (m->columns[i].role != PITH_ROLE_FEATURE || m->settled[i]);)
            i++;
    if (!m->settled[i])
        settle(m, i, source->labels_apart ? PITH_ROLE_OTHER_LABEL : PITH_ROLE_LABEL);
}

/* ---- By name ---- */

/* Pixels have no names as features, but the columns that they were read from may. */
static void list_pixels(const pith_schema *known, name_set *wanted)
{
    const char **names = calloc(known->column_count + 1, sizeof *names);
    for (size_t i = 0; names && i < known->column_count; i++) {
        const pith_column *c = &known->columns[i];
        if (c->role == PITH_ROLE_FEATURE && c->feature < known->column_count)
            names[c->feature] = c->name;
    }
    for (size_t f = 0; names && names[f]; f++)
        pith_name_add(wanted, names[f]);
    wanted->failed |= !names;
    free(names);
}

static pith_status list_wanted(matcher *m, pith_error *error)
{
    const pith_schema *known = m->source->known;
    if (m->source->codes)
        pith_name_count_up(&m->wanted, PITH_CODE_PREFIX, m->source->codes);
    else if (known && known->shape.width)
        list_pixels(known, &m->wanted);
    else if (known)
        pith_name_add_all(&m->wanted, known->features);
    m->found = calloc(m->wanted.count + 1, sizeof *m->found);
    return m->found && !m->wanted.failed ? PITH_OK : SCHEMA_NO_MEMORY(error);
}

static void add_folded(name_set *set, const char *name)
{
    char *folded = strdup(name);
    if (folded) {
        pith_fold_name(name, folded);
        pith_name_add(set, folded);
    }
    set->failed |= !folded;
    free(folded);
}

/* A feature that the source lacks may be there in another spelling: "Flow Rate" for flow_rate. A
 * column that the training data had beside the feature is no such spelling. */
static pith_status find_respelled(matcher *m, pith_error *error)
{
    const pith_schema *known = m->source->known;
    name_set trained = {0}, absent = {0}, present = {0};
    for (size_t i = 0; known && i < known->column_count; i++)
        pith_name_add(&trained, known->columns[i].name);
    for (size_t i = 0; i < m->count; i++) {
        const char *name = m->columns[i].name;
        bool taken = pith_name_find(&trained, name) >= 0 || pith_name_find(&m->wanted, name) >= 0;
        add_folded(&present, taken ? "" : name);
    }
    for (size_t f = 0; f < m->wanted.count; f++)
        add_folded(&absent, m->found[f] == SIZE_MAX ? m->wanted.text[f] : "");
    bool failed = trained.failed || absent.failed || present.failed;
    for (size_t f = 0; !failed && f < absent.count; f++)
        if (*absent.text[f] && pith_name_find(&absent, absent.text[f]) == (ptrdiff_t)f)
            m->found[f] = (size_t)pith_name_find(&present, absent.text[f]);
    pith_name_free(&trained);
    pith_name_free(&absent);
    pith_name_free(&present);
    return failed ? SCHEMA_NO_MEMORY(error) : PITH_OK;
}

/* The first feature that has no column, or NULL. */
static const char *first_absent(const matcher *m)
{
    for (size_t f = 0; f < m->wanted.count; f++)
        if (m->found[f] == SIZE_MAX)
            return m->wanted.text[f];
    return NULL;
}

static pith_status find_wanted(matcher *m, pith_error *error)
{
    for (size_t f = 0; f < m->wanted.count; f++)
        m->found[f] = (size_t)pith_name_find(&m->schema->column_names, m->wanted.text[f]);
    return first_absent(m) ? find_respelled(m, error) : PITH_OK;
}

static void set_aside_the_rest(matcher *m)
{
    for (size_t i = 0; i < m->count; i++)
        if (m->columns[i].role == PITH_ROLE_FEATURE && !m->settled[i])
            m->columns[i].role = PITH_ROLE_EXTRA;
}

static pith_status model_needs(const char *name, pith_error *error)
{
    return PITH_FAIL(error, PITH_INVALID, "the model needs the column '%.100s'", name);
}

static pith_status match_by_name(matcher *m, pith_error *error)
{
    for (size_t f = 0; f < m->wanted.count; f++) {
        if (m->settled[m->found[f]])
            return model_needs(m->wanted.text[f], error);
        settle(m, m->found[f], PITH_ROLE_FEATURE);
    }
    find_labels(m, m->columns);
    if (m->source->pixels)
        find_pixel_label(m);
    set_aside_the_rest(m);
    return PITH_OK;
}

/* ---- By position ---- */

/* The source has as many columns as the training data had, so they are taken to be the same. */
static pith_status match_as_trained(matcher *m, pith_error *error)
{
    const pith_column *trained = m->source->known->columns;
    for (size_t i = 0; i < m->count; i++) {
        if (trained[i].role != PITH_ROLE_FEATURE)
            continue;
        if (m->settled[i])
            return model_needs(trained[i].name, error);
        settle(m, i, PITH_ROLE_FEATURE);
        m->columns[i].feature = trained[i].feature;
    }
    find_labels(m, trained);
    set_aside_the_rest(m);
    return PITH_OK;
}

/* If all the columns that could be features are just enough for the model, it takes them, whatever
 * they look like. Padding at the end of a line need not count. */
static void take_all_possible(matcher *m, size_t width)
{
    size_t possible = 0, end = m->count;
    for (size_t i = 0; i < end; i++)
        possible += !m->settled[i] || m->columns[i].role == PITH_ROLE_FEATURE;
    const pith_profile *last = &m->source->columns[end - 1].profile;
    if (possible == width + 1 && !m->settled[end - 1] && !(last->numbers + last->words) &&
        count_role(m, PITH_ROLE_FEATURE) != width) {
        possible--;
        end--;
    }
    for (size_t i = 0; possible == width && i < end; i++)
        if (!m->settled[i])
            m->columns[i].role = PITH_ROLE_FEATURE;
}

static void match_by_looks(matcher *m)
{
    const pith_source *source = m->source;
    keep_lone_target(m);
    find_labels(m, m->columns);
    if (source->pixels)
        find_pixel_label(m);
    if (source->codes || source->known)
        take_all_possible(m, source->codes ? source->codes : source->known->width);
    for (size_t i = 0; i < m->count; i++)
        if (m->columns[i].role == PITH_ROLE_FEATURE && !m->settled[i])
            settle(m, i, PITH_ROLE_FEATURE);
}

static pith_status assign_roles(matcher *m, pith_error *error)
{
    const pith_source *source = m->source;
    const pith_schema *known = source->codes ? NULL : source->known;
    if (source->label_column)
        PITH_TRY(assign_listed(m, source->label_column, PITH_ROLE_LABEL,
                               source->keywords ? "label_column" : "--label-column", error));
    if (source->ignore)
        PITH_TRY(assign_listed(m, source->ignore, PITH_ROLE_IGNORED,
                               option_name(source, "--ignore"), error));

    PITH_TRY(list_wanted(m, error));
    bool named = known && known->has_header && m->wanted.count;
    bool by_name = source->has_header && (named || source->codes);
    if (by_name) {
        PITH_TRY(find_wanted(m, error));
        /* The model's own names outrank a list of the same ones, whose order might differ. */
        if (!first_absent(m))
            return match_by_name(m, error);
    }
    if (source->features) {
        PITH_TRY(assign_listed(m, source->features, PITH_ROLE_FEATURE,
                               option_name(source, "--columns"), error));
        find_labels(m, m->columns);
        set_aside_the_rest(m);
        return PITH_OK;
    }
    named = named && !known->shape.width; /* pixels under other names go by position */
    if (by_name && named)
        return no_such_column(m, PITH_BAD_DATA, first_absent(m), "the model", "was trained on",
                              error);
    if (named)
        pith_name_add(&m->schema->notices,
                      "there is no header, so columns are taken in the training data's order");
    /* A header may put the label of images elsewhere. */
    if (known && known->column_count == m->count && !(known->shape.width && source->has_header))
        return match_as_trained(m, error);
    match_by_looks(m);
    return PITH_OK;
}

pith_status pith_choose_features(owned_schema *schema, const pith_source *source, pith_error *error)
{
    matcher m = {.schema = schema,
                 .source = source,
                 .columns = schema->columns,
                 .count = source->width,
                 .settled = calloc(source->width, sizeof *m.settled)};
    pith_status status = m.settled ? assign_roles(&m, error) : SCHEMA_NO_MEMORY(error);
    pith_name_free(&m.wanted);
    free(m.found);
    free(m.settled);
    return status;
}
