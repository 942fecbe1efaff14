#include "cli/verdict.h"

#include "cli/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct pixel_name {
    char text[64];
} pixel_name;

const char *label_of(const pith_dataset *set, size_t index)
{
    int32_t label = set->data.labels ? set->data.labels[index] : PITH_NO_LABEL;
    return label >= 0 && (size_t)label < set->classes.count ? set->classes.text[label] : NULL;
}

/* Labels that came from elsewhere than one of a table's columns get a column of their own. */
static bool adds_label(const cli_job *job, const pith_dataset *set)
{
    return set->data.labels && pith_names_find(set->carried, "label") < 0 &&
           (job->flags[FLAG_LABELS].given || set->shape.width || !set->carried.count);
}

/* A column's name, or where a pixel is: "x12y7", and "c2" after that for a colour channel. */
static const char *feature_name(const pith_dataset *set, size_t column, pixel_name *name)
{
    if (column < set->columns.count)
        return set->columns.text[column];
    pith_shape shape = set->shape.width ? set->shape : (pith_shape){UINT32_MAX, 1, 1};
    size_t pixel = column / shape.channels;
    int used = snprintf(name->text, sizeof name->text, "x%zuy%zu", pixel % shape.width,
                        pixel / shape.width);
    if (shape.channels > 1)
        snprintf(name->text + used, sizeof name->text - (size_t)used, "c%zu",
                 column % shape.channels);
    return name->text;
}

static bool is_own_column(const char *name)
{
    return !strcmp(name, "row") || !strcmp(name, "score") || !strcmp(name, "anomaly") ||
           !strncmp(name, "cause_", 6) || !strncmp(name, "excess_", 7);
}

void print_verdict_header(const cli_job *job, const pith_dataset *set, size_t top)
{
    if (job->flags[FLAG_JSON].given)
        return;
    fputs("row,", stdout);
    for (size_t i = 0; i < set->carried.count; i++) {
        char renamed[256];
        snprintf(renamed, sizeof renamed, "input_%s", set->carried.text[i]);
        pith_csv_write_text(stdout,
                            is_own_column(set->carried.text[i]) ? renamed : set->carried.text[i]);
        putchar(',');
    }
    fputs(adds_label(job, set) ? "label,score,anomaly" : "score,anomaly", stdout);
    for (size_t rank = 1; rank <= top; rank++)
        printf(",cause_%zu,excess_%zu", rank, rank);
    putchar('\n');
}

static void print_as_csv(const cli_job *job, const verdict *v, size_t top)
{
    printf("%" PRIu64 ",", v->row);
    for (size_t i = 0; i < v->set->carried.count; i++) {
        pith_csv_write_text(stdout, pith_dataset_text(v->set, v->index, i));
        putchar(',');
    }
    if (adds_label(job, v->set)) {
        const char *label = label_of(v->set, v->index);
        pith_csv_write_text(stdout, label ? label : "");
        putchar(',');
    }
    pith_csv_write_number(stdout, v->score);
    putchar(',');
    if (v->judged)
        putchar(v->anomaly ? '1' : '0');
    for (size_t i = 0; i < v->top_count; i++) {
        pixel_name name;
        putchar(',');
        pith_csv_write_text(stdout, feature_name(v->set, v->top[i].column, &name));
        printf(",%.3g", v->top[i].excess);
    }
    for (size_t i = v->top_count; i < top; i++)
        fputs(",,", stdout);
    putchar('\n');
}

static void print_as_json(const cli_job *job, const verdict *v)
{
    json_t *line = json_object(), *input = json_object(), *causes = json_array();
    for (size_t i = 0; i < v->set->carried.count; i++)
        put_text(input, v->set->carried.text[i], pith_dataset_text(v->set, v->index, i));
    if (adds_label(job, v->set))
        put_text(input, "label", label_of(v->set, v->index));
    for (size_t i = 0; i < v->top_count; i++) {
        pixel_name name;
        json_t *cause = json_object();
        put_text(cause, "feature", feature_name(v->set, v->top[i].column, &name));
        put_number(cause, "excess", v->top[i].excess);
        json_array_append_new(causes, cause);
    }
    put_count(line, "row", v->row);
    put_number(line, "score", v->score);
    json_object_set_new(line, "anomaly", v->judged ? json_boolean(v->anomaly) : json_null());
    json_object_set_new(line, "causes", causes);
    json_object_set_new(line, "input", input);
    print_json(line);
}

void print_verdict(const cli_job *job, const verdict *v, size_t top)
{
    if (job->flags[FLAG_JSON].given)
        print_as_json(job, v);
    else
        print_as_csv(job, v, top);
}
