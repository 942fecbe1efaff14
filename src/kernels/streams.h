/* Each use of randomness has its own stream: the `purpose` of a pith_noise. */
#ifndef PITH_KERNELS_STREAMS_H
#define PITH_KERNELS_STREAMS_H

enum {
    PITH_STREAM_WEIGHTS,
    PITH_STREAM_SHUFFLE,
    PITH_STREAM_SPLIT,
    PITH_STREAM_LATENT,
    PITH_STREAM_BINARIZE,
    PITH_STREAM_DENOISE,
    PITH_STREAM_SAMPLE,
    PITH_STREAM_COMPONENT, /* of a mixture prior */
    PITH_STREAM_VALUES,    /* that an autoregressive decoder draws */
    PITH_STREAM_MOMENTUM,
    PITH_STREAM_ACCEPT,
    PITH_STREAM_HIDING,       /* of the cells that the imputer trains on */
    PITH_STREAM_DROPOUT = 128 /* and all after it: one for each hidden layer */
};

#endif
