#include "schema/split.h"

#include "base/error.h"
#include "base/sizes.h"
#include "kernels/streams.h"
#include "schema/copies.h"
#include "schema/data.h"

#include <math.h>
#include <stdlib.h>

/* Rows labelled as anomalies are left out of training if they are at most this share. More are a
 * class of the data like any other. */
#define MOST_LEFT_OUT 0.25
/* Labels do not mark anomalies at all if this share or less of the training rows is normal. */
#define FEWEST_NORMAL (1.0 / 3)

pith_row_split pith_split_positions(const pith_config *config, size_t rows)
{
    pith_row_split split = {.training = rows, .distinct = rows};
    if (config->validation > 0 && rows > 1) {
        size_t count = (size_t)llround(config->validation * (double)rows);
        split.held_out = min_size(max_size(count, 1), rows - 1);
        split.training -= split.held_out;
        if (config->window == 1)
            split.order =
                pith_new_permutation(rows, (pith_noise){config->seed, 0, PITH_STREAM_SPLIT});
    }
    return split;
}

static pith_label_meaning meaning_at(const pith_data *data, size_t row)
{
    const int32_t label = data->labels[pith_stored_row(data, row)];
    if (label < 0)
        return PITH_LABEL_NORMAL;
    if (data->schema && (size_t)label < data->schema->classes.count)
        return pith_meaning_of_label(data->schema->classes.text[label]);
    return label == 0 ? PITH_LABEL_NORMAL : label == 1 ? PITH_LABEL_ANOMALY : PITH_LABEL_UNCLEAR;
}

/* 0 unless the labels tell normal rows from anomalies: one of the classes means normal, none is
 * some other number, and the model is not conditional on them. */
static size_t count_anomalies(const pith_config *config, const pith_data *data)
{
    if (config->classes || !data->labels)
        return 0;
    const pith_names classes = data->schema ? data->schema->classes : (pith_names){0};
    bool has_normal = classes.count == 0;
    for (size_t i = 0; i < classes.count && !has_normal; i++)
        has_normal = pith_meaning_of_label(classes.text[i]) == PITH_LABEL_NORMAL;
    size_t anomalies = 0;
    for (size_t row = 0; has_normal && row < data->rows; row++) {
        pith_label_meaning meaning = meaning_at(data, row);
        if (meaning == PITH_LABEL_UNCLEAR)
            return 0;
        anomalies += meaning == PITH_LABEL_ANOMALY;
    }
    return anomalies;
}

typedef enum row_use { TRAINS, STAYS_IN_TRAINING, HELD_OUT, LEFT_OUT } row_use;

/* A set of copies that is this frequent is a state of the data, such as a machine at rest, which
 * the model has to learn. */
static bool is_frequent(const pith_copies *copies, size_t first, size_t rows)
{
    return copies->count[first] > 10 * div_up(rows, copies->distinct) &&
           copies->count[first] > rows / 100;
}

/* Fills uses[rows]. Copies share the use of the first among them, except that one row stands for
 * them all among the held-out rows. */
static void assign_uses(const pith_config *config, const pith_copies *copies, size_t anomalies,
                        pith_row_split *split, uint8_t *uses)
{
    const pith_data *data = &split->data;
    const bool leave_out = (double)anomalies <= MOST_LEFT_OUT * (double)data->rows;
    for (size_t row = 0; row < data->rows; row++) {
        const size_t first = copies->first[row];
        if (anomalies && meaning_at(data, row) == PITH_LABEL_ANOMALY) {
            uses[row] = leave_out ? LEFT_OUT : STAYS_IN_TRAINING;
            if (!leave_out)
                uses[first] = STAYS_IN_TRAINING;
        } else if (is_frequent(copies, first, data->rows)) {
            uses[row] = STAYS_IN_TRAINING;
        }
    }
    size_t candidates = 0;
    split->anomalies = leave_out ? anomalies : 0;
    split->distinct = 0;
    for (size_t row = 0; row < data->rows; row++) {
        split->distinct += copies->first[row] == row && uses[row] != LEFT_OUT;
        candidates += copies->first[row] == row && uses[row] == TRAINS;
    }
    size_t wanted = min_size(pith_split_positions(config, split->distinct).held_out,
                             pith_split_positions(config, candidates).held_out + candidates / 2);
    for (size_t position = data->rows; wanted && position-- > 0;) {
        size_t row = pith_permute(&split->order, position);
        if (copies->first[row] == row && uses[row] == TRAINS) {
            uses[row] = HELD_OUT;
            wanted--;
        }
    }
    for (size_t row = 0; row < data->rows; row++)
        if (copies->first[row] != row && uses[copies->first[row]] == HELD_OUT)
            uses[row] = LEFT_OUT;
}

/* Replaces the split's order by a list: the training rows, then the held-out ones. */
static void list_rows(const uint8_t *uses, pith_row_split *split)
{
    size_t count = 0;
    for (int held_out = 0; held_out < 2; held_out++) {
        split->training = count;
        for (size_t row = 0; row < split->data.rows; row++)
            if (uses[row] != LEFT_OUT && (uses[row] == HELD_OUT) == held_out)
                split->select[count++] = pith_stored_row(&split->data, row);
    }
    split->held_out = count - split->training;
    split->order = (pith_permutation){0};
    split->data.select = split->select;
    split->data.rows = count;
}

pith_status pith_split_rows(const pith_config *config, const pith_data *data, pith_row_split *split,
                            pith_error *error)
{
    *split = pith_split_positions(config, data->rows);
    split->data = *data;
    size_t anomalies = count_anomalies(config, data);
    if ((double)(data->rows - anomalies) <= FEWEST_NORMAL * (double)data->rows)
        anomalies = 0;
    /* A series holds out its tail, whatever repeats in it. */
    const bool copied = split->held_out && config->window == 1 &&
                        pith_seems_copied(data, &split->order, split->held_out);
    if (!anomalies && !copied)
        return PITH_OK;

    pith_copies copies;
    PITH_TRY(pith_find_copies(data, copied, &copies, error));
    uint8_t *uses = calloc(data->rows, 1);
    split->select = uses ? calloc(data->rows, sizeof *split->select) : NULL;
    if (split->select) {
        assign_uses(config, &copies, anomalies, split, uses);
        list_rows(uses, split);
    }
    free(uses);
    pith_copies_free(&copies);
    if (!split->select)
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory to split %zu rows", data->rows);
    return PITH_OK;
}

void pith_split_free(pith_row_split *split) { free(split->select); }

pith_status pith_list_normal_rows(const pith_config *config, const pith_data *data,
                                  const pith_data *training, size_t *rows, size_t *count,
                                  pith_error *error)
{
    const bool labelled = count_anomalies(config, data) > 0;
    *count = 0;
    for (size_t row = 0; row < data->rows; row++)
        if (!labelled || meaning_at(data, row) == PITH_LABEL_NORMAL)
            rows[(*count)++] = pith_stored_row(data, row);
    return training ? pith_drop_copies(data, training, rows, count, error) : PITH_OK;
}
