/* Turns labels into class numbers, and says which of them mark anomalies. */
#include "schema/owned.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 64, MOST_COMPARED = 256, SMALL_LABELS = 256 };

/* True and false are 1 and 0. A comma is a decimal mark unless it could be one for thousands. */
static bool label_number(const char *label, char decimal, double *value)
{
    char text[LONGEST_NUMBER];
    size_t size = strlen(label);
    if (pith_is_among(label, size, "true false")) {
        *value = size == strlen("true");
        return true;
    }
    if (size >= sizeof text)
        return false;
    char *comma = strchr(memcpy(text, label, size + 1), ',');
    if (comma && (decimal == ',' || strlen(comma) != 4))
        *comma = '.';
    return pith_text_number(text, value);
}

/* The name of a label's class, which for a whole number is its plain digits; "" for none. */
static const char *class_of(const char *label, char decimal, pith_name_space *space)
{
    double value;
    if (!label_number(label, decimal, &value) || value != floor(value) || fabs(value) >= 1e15)
        return strcasecmp(label, "nan") == 0 ? "" : label;
    snprintf(space->text, sizeof space->text, "%lld", (long long)value);
    return space->text;
}

/* Lists the classes of the labels, and gives each row its place in that list. Stops when there are
 * too many. */
static void list_distinct(pith_names labels, char decimal, name_set *distinct, int32_t *places)
{
    for (size_t row = 0; row < labels.count && distinct->count <= PITH_MAX_CLASSES; row++) {
        pith_name_space space;
        const char *name = labels.text[row];
        ptrdiff_t place = pith_name_find(distinct, name);
        if (place < 0) {
            name = class_of(name, decimal, &space);
            place = pith_name_find(distinct, name);
        }
        if (place < 0 && *name && *pith_name_add(distinct, name))
            place = (ptrdiff_t)distinct->count - 1;
        places[row] = (int32_t)place;
    }
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static bool is_small(const char *name)
{
    return strlen(name) <= 3 && !name[strspn(name, "0123456789")] &&
           strtoul(name, NULL, 10) < SMALL_LABELS;
}

/* Adds the labels that are not classes yet. */
static void add_classes(name_set *classes, pith_names labels)
{
    const char **fresh = calloc(labels.count + 1, sizeof *fresh);
    size_t count = 0;
    bool small = true;
    classes->failed |= !fresh;
    for (size_t i = 0; fresh && i < labels.count; i++) {
        small &= is_small(labels.text[i]);
        if (pith_name_find(classes, labels.text[i]) < 0)
            fresh[count++] = labels.text[i];
    }
    if (count)
        qsort(fresh, count, sizeof *fresh, by_name);
    bool keep_values = count && small && pith_names_count_up(names_of(classes), 0);
    for (size_t i = 0; i < count && classes->count < PITH_MAX_CLASSES; i++) {
        if (keep_values)
            pith_name_count_up(classes, "", strtoul(fresh[i], NULL, 10) + 1);
        else
            pith_name_add(classes, fresh[i]);
    }
    free(fresh);
}

/* Labels are compared exactly, so a slip of the hand makes a class of its own. */
static void report_near_twins(owned_schema *s, size_t first_new)
{
    char *const *names = s->classes.text;
    for (size_t i = first_new; i < min_size(s->classes.count, MOST_COMPARED); i++) {
        for (size_t j = 0; j < i; j++) {
            if (strcasecmp(names[i], names[j]) == 0) {
                pith_name_format(&s->notices, "the labels '%s' and '%s' are different classes",
                                 names[j], names[i]);
                return;
            }
        }
    }
}

/* Turns each row's place among the `distinct` labels into its class. */
static pith_status assign_classes(owned_schema *s, pith_names distinct, size_t known_classes,
                                  int32_t *classes, size_t rows, pith_error *error)
{
    pith_name_count_up(&s->classes, "", known_classes);
    size_t first_new = s->classes.count;
    if (!known_classes)
        add_classes(&s->classes, distinct);
    report_near_twins(s, first_new);
    for (size_t row = 0; row < rows && distinct.count && !s->classes.failed; row++) {
        if (classes[row] == PITH_NO_LABEL)
            continue;
        const char *name = distinct.text[classes[row]];
        classes[row] = (int32_t)pith_name_find(&s->classes, name);
        if (known_classes && (classes[row] < 0 || (size_t)classes[row] >= known_classes))
            return PITH_FAIL(error, PITH_BAD_DATA, "the label '%.60s' is not a class of the model",
                             name);
    }
    return PITH_OK;
}

pith_status pith_schema_number_labels(pith_schema *schema, pith_names labels, size_t known_classes,
                                      int32_t *classes, pith_error *error)
{
    owned_schema *s = (owned_schema *)schema;
    name_set distinct = {0};
    pith_status status = PITH_OK;
    list_distinct(labels, schema->decimal, &distinct, classes);
    if (distinct.failed) {
        status = SCHEMA_NO_MEMORY(error);
    } else if (distinct.count > PITH_MAX_CLASSES) {
        pith_name_format(&s->notices, "the labels were not used: more than %u differ",
                         PITH_MAX_CLASSES);
        for (size_t row = 0; row < labels.count; row++)
            classes[row] = PITH_NO_LABEL;
    } else {
        status =
            assign_classes(s, names_of(&distinct), known_classes, classes, labels.count, error);
    }
    pith_name_free(&distinct);
    PITH_TRY(pith_schema_publish(s, error));
    return status;
}

pith_label_meaning pith_meaning_of_label(const char *label)
{
    double value;
    if (label_number(label, 0, &value))
        return value == 0   ? PITH_LABEL_NORMAL
               : value == 1 ? PITH_LABEL_ANOMALY
                            : PITH_LABEL_UNCLEAR;
    if (pith_is_among(label, strlen(label), "normal good ok benign no"))
        return PITH_LABEL_NORMAL;
    return *label ? PITH_LABEL_ANOMALY : PITH_LABEL_UNCLEAR;
}
