/* Parts a row into its numbers and its categories. */
#include "graph/share.h"
#include "layers/layers.h"
#include "schema/codebook.h"

#include <string.h>

static void keep_numbers(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const float *cells = pith_values_at(&node->in[0], row);
        float *numbers = pith_values_at(&node->out, row);
        for (size_t j = 0; j < node->out.width; j++)
            numbers[j] = pass->codebook->columns[j].has_words ? NAN : cells[j];
    }
}

static void forward_numbers(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, keep_numbers, node);
}

static void encode_categories(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    const pith_view *out = &node->out;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const float *cells = pith_values_at(&node->in[0], row);
        float *units = memset(pith_values_at(out, row), 0, out->width * sizeof *units);
        for (size_t j = 0; j < node->in[0].width; j++) {
            const pith_coding *c = &pass->codebook->columns[j];
            if (c->has_words && !isnan(cells[j]))
                units[c->first + pith_category_slot(c, cells[j])] = 1;
        }
    }
}

static void forward_categories(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, encode_categories, node);
}

static const pith_op_kind numbers_kind = {.name = "numbers", .forward = forward_numbers};
static const pith_op_kind categories_kind = {.name = "one_hot", .forward = forward_categories};

pith_id pith_add_numbers(pith_draft *d, pith_id target)
{
    return pith_add_op(d, &numbers_kind, "numbers", target, PITH_NONE, d->values[target]);
}

pith_id pith_add_categories(pith_draft *d, pith_id target)
{
    return pith_add_op(d, &categories_kind, "categories", target, PITH_NONE,
                       (pith_value){.width = d->config->categories, .skippable_zeros = true});
}
