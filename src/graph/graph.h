/* A model as plain data: operations, the values between them, and their parameters. A graph holds
 * no buffer's address and nothing of a kernel table or a thread count. */
#ifndef PITH_GRAPH_GRAPH_H
#define PITH_GRAPH_GRAPH_H

#include "base/sizes.h"
#include "pith/pith.h"

/* An index into one of a graph's arrays. */
typedef uint32_t pith_id;
#define PITH_NONE UINT32_MAX

enum {
    PITH_MAX_INPUTS = 2,                                     /* of one operation */
    PITH_MAX_OP_PARAMETERS = 2 * PITH_MAX_DECODER_DEPTH + 4, /* likewise */
    /* An encoder and a decoder, each with convolutions and dense layers, and room for eight
     * operations to a layer. */
    PITH_MAX_OPS = 2 * 2 * PITH_MAX_LAYERS * 8,
    PITH_MAX_PARAMETERS = PITH_MAX_OPS,
    PITH_MAX_TENSORS = PITH_MAX_PARAMETERS
};

/* The result of one operation: `width` floats for each row of a batch. */
typedef struct pith_value {
    size_t width;
    pith_shape image; /* all 0 unless a row is an image, [height][width][channels] */
    bool per_draw;    /* it has a row for each draw of each row */
    /* It often has zeros, and no gradient is needed where it does, so products may skip them. True
     * of data and of a ReLU's output. */
    bool skippable_zeros;
    pith_id producer;
    uint32_t readers;
} pith_value;

typedef struct pith_op {
    const struct pith_op_kind *kind;
    char name[32];
    uint32_t input_count, parameter_count;
    pith_id inputs[PITH_MAX_INPUTS];
    pith_id output; /* PITH_NONE if it only adds to the loss */
    pith_id parameters[PITH_MAX_OP_PARAMETERS];
} pith_op;

#define PITH_BRISK 10

typedef bool (*pith_mask_fn)(const pith_config *config, size_t row, size_t column);

/* A [depth][width] matrix that is kept between steps. A vector has depth 1. */
typedef struct pith_parameter {
    char name[48];
    size_t depth, width;
    uint32_t users; /* operations */
    /* The optimiser leaves it alone. Its operation may still write it, as with running
     * statistics. */
    bool frozen;
    /* Its values must travel far further than a network's weights: Adam's steps are PITH_BRISK
     * times as long, and there is no weight decay. Its operation must not fuse Adam. */
    bool brisk;
    /* Unless NULL, the elements for which this is false are always zero. */
    pith_mask_fn mask;
    /* Unless NULL, gives a vector's starting values from the scaled training data. Element i gets
     * the mean and variance of features i, i + width, ...: one feature, one channel, or all. */
    double (*start_from_data)(const pith_config *config, double mean, double variance);
} pith_parameter;

/* Some columns of a parameter, under PyTorch's name and in its layout. Element (row, column) of
 * those columns is the tensor's element
 *   row * row_step + (column % period) * column_step + column / period. */
typedef struct pith_tensor {
    pith_tensor_info info;
    pith_id parameter;
    float start; /* of every element, if fan_in is 0 */
    span columns;
    size_t row_step, period, column_step;
    size_t fan_in; /* it starts uniform within 1 / sqrt(fan_in) */
} pith_tensor;

/* Runs of operations that a call may run on their own. */
typedef enum pith_section {
    PITH_ENCODER,
    PITH_LATENT,
    PITH_DECODER,
    PITH_LIKELIHOOD,
    PITH_IMPUTER,
    PITH_SECTIONS
} pith_section;

typedef struct pith_graph {
    pith_op *ops; /* each after the producers of its inputs */
    pith_value *values;
    pith_parameter *parameters;
    pith_tensor *tensors;
    uint32_t op_count, value_count, parameter_count, tensor_count;

    pith_id section_ends[PITH_SECTIONS]; /* one past each section's last operation */
    /* The values that calls read or supply: the scaled rows, the encoder's output, the decoder's
     * input and the decoder's output. */
    pith_id target, posterior, code, output;
    pith_id draw; /* the posterior's draw, from which any flow makes the code */
    /* PITH_NONE unless the decoder is autoregressive: the values that it sees as the earlier ones,
     * and the operation that can go through them in turn. */
    pith_id preceding, sweeper;
    pith_id logits;             /* of the categories, beside the decoder's output; or PITH_NONE */
    pith_id cells, predictions; /* the imputer's; or PITH_NONE */
    pith_id centres;            /* the operation that holds a table's; or PITH_NONE */
    pith_id prior;        /* the operation that estimates the KL; PITH_NONE if that is exact */
    size_t multiply_adds; /* of one row's forward pass, counting zeros */
} pith_graph;

static inline pith_id pith_section_start(const pith_graph *graph, pith_section section)
{
    return section == PITH_ENCODER ? 0 : graph->section_ends[section - 1];
}

#endif
