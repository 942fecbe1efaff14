/* Buffers and their lifetimes. */
#include "graph/builder.h"

#include <assert.h>
#include <string.h>

void pith_begin_layout(pith_builder *b, char *arena)
{
    b->arena = arena;
    b->overflowed = false;
    b->buffer_count = 0;
    b->kept.apart = false;
}

void *pith_add_buffer(pith_builder *b, const char *owner, const char *part, size_t bytes,
                      size_t *buffer)
{
    b->overflowed |= b->buffer_count == PITH_MAX_BUFFERS;
    *buffer = b->overflowed ? PITH_MAX_BUFFERS - 1 : b->buffer_count++;
    pith_lifetime *life = &b->buffers[*buffer];
    assert(!b->arena || life->bytes == bytes); /* as it was measured */
    life->bytes = bytes;
    life->first = PITH_PERSISTENT;
    life->last = 0;
    b->names[*buffer].owner = owner;
    b->names[*buffer].part = part;
    return b->arena ? b->arena + life->offset : NULL;
}

void pith_extend_life(pith_builder *b, size_t buffer, unsigned stage)
{
    pith_lifetime *life = &b->buffers[buffer];
    life->first = stage < life->first ? stage : life->first;
    life->last = stage > life->last ? stage : life->last;
}

void *pith_keep(pith_builder *b, const char *owner, const char *part, size_t count, size_t size)
{
    if (b->kept.apart) {
        const size_t at = b->kept.bytes;
        b->kept.bytes = add_sizes(at, round_up(mul_sizes(count, size), PITH_ALIGNMENT));
        return b->kept.start ? memset(b->kept.start + at, 0, count * size) : NULL;
    }
    size_t buffer;
    void *memory = pith_add_buffer(b, owner, part, mul_sizes(count, size), &buffer);
    pith_extend_life(b, buffer, 0);
    pith_extend_life(b, buffer, PITH_PERSISTENT);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *pith_keep_copy(pith_builder *b, const char *owner, const char *part, const void *items,
                     size_t count, size_t size)
{
    void *memory = pith_keep(b, owner, part, count, size);
    return memory ? memcpy(memory, items, count * size) : NULL;
}

static unsigned stages_that_run(const pith_builder *b)
{
    const pith_lowered_op *op = &b->lowering->ops[b->op];
    return (op->forward_in == b->op ? PITH_FORWARD : 0) |
           (op->backward_in == b->op ? PITH_BACKWARD : 0);
}

void pith_touch(pith_builder *b, size_t buffer, unsigned stages)
{
    if (stages & PITH_ALL_DRAWS)
        pith_extend_life(b, buffer, b->graph->op_count - 1);
    stages &= stages_that_run(b);
    if (stages & PITH_FORWARD)
        pith_extend_life(b, buffer, b->op);
    if (stages & PITH_BACKWARD)
        pith_extend_life(b, buffer, 2 * b->graph->op_count - 1 - b->op);
}

void *pith_borrow(pith_builder *b, const char *part, size_t count, size_t size, unsigned stages)
{
    if (!(stages & stages_that_run(b)))
        return NULL;
    size_t buffer;
    void *memory =
        pith_add_buffer(b, b->graph->ops[b->op].name, part, mul_sizes(count, size), &buffer);
    pith_touch(b, buffer, stages);
    return memory;
}

pith_matrix pith_node_matrix(const pith_builder *b, size_t index)
{
    assert(index < b->graph->ops[b->op].parameter_count);
    return b->matrices[b->graph->ops[b->op].parameters[index]];
}

const pith_value *pith_node_input(const pith_builder *b, size_t index)
{
    assert(index < b->graph->ops[b->op].input_count);
    return &b->graph->values[b->graph->ops[b->op].inputs[index]];
}

const pith_value *pith_node_output(const pith_builder *b)
{
    return &b->graph->values[b->graph->ops[b->op].output];
}

bool pith_has_sparse_gradient(const pith_builder *b)
{
    return b->lowering->values[b->graph->ops[b->op].output].sparse_gradient;
}

size_t pith_capacity(const pith_builder *b, const pith_view *view)
{
    return view->per_draw ? b->context.most_draw_rows : b->context.most_rows;
}

size_t pith_row_stride(size_t width)
{
    size_t lines = div_up(width, PITH_LINE);
    return mul_sizes(lines > 4 ? lines | 1 : lines, PITH_LINE);
}
