/* From data to settings: what kind of data it is, and how much of it to hold out. */
#include "schema/defaults.h"

#include "base/error.h"
#include "base/reserved.h"
#include "base/sizes.h"
#include "config/settings.h"
#include "schema/codebook.h"
#include "schema/split.h"

#include <math.h>
#include <stdlib.h>

enum { THRESHOLD_ROWS = 100 };

double pith_held_out_share(size_t distinct)
{
    return fmin(fmax(ceil(100.0 * THRESHOLD_ROWS / fmax((double)distinct, 1)), 10), 20) / 100;
}

/* Sets `serves` if a threshold can rest on the test rows: they are all normal, or enough are. */
static pith_status judge_test_rows(const pith_config *config, const pith_data *train,
                                   const pith_data *test, bool *serves, pith_error *error)
{
    *serves = false;
    if (!test || !test->rows || test->features != train->features)
        return PITH_OK;
    size_t count = 0, *rows = calloc(test->rows, sizeof *rows);
    pith_status status =
        rows ? pith_list_normal_rows(config, test, train, rows, &count, error)
             : PITH_FAIL(error, PITH_NO_MEMORY, "no memory to list %zu rows", test->rows);
    free(rows);
    *serves = count >= min_size(THRESHOLD_ROWS, test->rows - test->rows / 10);
    return status;
}

static pith_status count_rows(const pith_config *config, const pith_data *train,
                              pith_row_counts *counts, pith_error *error)
{
    pith_config holding_out = *config;
    holding_out.validation = pith_held_out_share(train->rows);
    pith_row_split split;
    PITH_TRY(pith_split_rows(&holding_out, train, &split, error));
    *counts = (pith_row_counts){train->rows - split.anomalies, split.distinct};
    pith_split_free(&split);
    return PITH_OK;
}

/* A threshold uses no more than PITH_THRESHOLD_IMAGES, so the rest of a large set may train. */
static double image_share(size_t distinct)
{
    double enough = ceil(1e4 * PITH_THRESHOLD_IMAGES / (double)distinct) / 1e4;
    return fmin(pith_held_out_share(distinct), enough);
}

/* `config` has what the data says of itself, and `asked` the user's choices over that. */
static pith_status fill_in(pith_config *config, const pith_config *asked, bool images,
                           bool may_keep_best, const pith_data *train, const pith_data *test,
                           pith_error *error)
{
    pith_row_counts counts;
    bool tested = false;
    PITH_TRY(count_rows(asked, train, &counts, error));
    if (images)
        PITH_TRY(judge_test_rows(asked, train, test, &tested, error));
    config->validation = tested   ? 0
                         : images ? image_share(counts.distinct)
                                  : pith_held_out_share(counts.distinct);
    counts.rows = (size_t)ceil((double)counts.rows * (1 - config->validation));
    counts.distinct = (size_t)ceil((double)counts.distinct * (1 - config->validation));
    if (images) {
        config->missing = train->schema && train->schema->missing_values.count;
        return pith_image_defaults(config, train, counts, may_keep_best, error);
    }
    PITH_TRY(pith_size_codebook(config, train, error));
    pith_table_defaults(config, counts);
    pith_whole_table_defaults(config, asked, counts);
    /* The run goes on to its end, and the epoch with the best held-out loss is kept. */
    if (may_keep_best && counts.distinct >= PITH_FEWEST_WATCHED)
        config->patience = config->epochs;
    return PITH_OK;
}

pith_status pith_config_for_data(pith_config *config, const pith_data *train, const pith_data *test,
                                 bool conditional, const char *const *names,
                                 const char *const *texts, size_t count, pith_error *error)
{
    PITH_TRY(PITH_CHECK_RESERVED(pith_data, train, error));
    PITH_TRY(PITH_CHECK_RESERVED(pith_data, test, error));
    const pith_schema *schema = train->schema;
    if (!train->rows || !train->features || !train->values)
        return PITH_FAIL(error, PITH_BAD_DATA, "there are no rows to train on");
    if (train->features > PITH_MAX_WIDTH)
        return PITH_FAIL(error, PITH_BAD_DATA, "a row has %zu values; the limit is %u",
                         train->features, PITH_MAX_WIDTH);
    if (conditional && !(schema && schema->classes.count && train->labels))
        return PITH_FAIL(error, PITH_INVALID, "a conditional model needs labels");
    pith_config defaults;
    pith_config_init(&defaults, (uint32_t)train->features);
    if (schema) {
        defaults.shape = schema->shape;
        defaults.window = schema->window;
        defaults.classes = conditional ? (uint32_t)schema->classes.count : 0;
    }
    pith_config asked = defaults;
    PITH_TRY(pith_config_choose(&asked, names, texts, count, error));
    PITH_TRY(pith_check_choices(&asked, names, count, error));
    if (asked.freeze != PITH_FREEZE_NONE)
        return PITH_FAIL(error, PITH_INVALID,
                         "freeze would keep that part's weights random; it is for fine-tuning, "
                         "which starts from a trained model");
    const bool images = asked.shape.width || (asked.scaling == PITH_SCALE_IMAGE &&
                                              pith_is_chosen("scaling", names, count));
    const bool may_keep_best =
        !pith_is_chosen("epochs", names, count) && !pith_is_chosen("validation", names, count);
    defaults.decoder = asked.decoder;
    defaults.shape = defaults.shape.width ? defaults.shape : asked.shape;
    PITH_TRY(fill_in(&defaults, &asked, images, may_keep_best, train, test, error));
    if (asked.decoder == PITH_DECODER_AUTOREGRESSIVE)
        pith_keep_code_in_use(&defaults, &asked,
                              pith_is_chosen("epochs", names, count) ? asked.epochs
                                                                     : defaults.epochs);
    PITH_TRY(pith_config_choose(&defaults, names, texts, count, error));
    if (schema && schema->shape.width)
        defaults.shape = schema->shape; /* which has the channels that a user may leave out */
    PITH_TRY(pith_config_check(&defaults, error));
    PITH_TRY(pith_size_codebook(&defaults, train, error));
    PITH_TRY(pith_config_check(&defaults, error));
    *config = defaults;
    return PITH_OK;
}
