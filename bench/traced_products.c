/* The products of one step of the reference job in OpenBLAS, for bench/boards.py to trace. The last
 * step lies between two calls of `mark`.
 *
 *     traced_products STEPS */
#include <cblas.h>
#include <stdlib.h>

enum { ROWS = 128, MOST = 784 * 400 };

void mark(void);
__attribute__((noinline)) void mark(void) { __asm__ volatile(""); }

typedef struct layer {
    int inputs, outputs;
    float x[MOST], weights[MOST], y[MOST], gradient[MOST];
} layer;

static layer layers[4];

static void step(void)
{
    for (layer *l = layers; l < layers + 4; l++)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ROWS, l->outputs, l->inputs, 1, l->x,
                    l->inputs, l->weights, l->outputs, 0, l->y, l->outputs);
    for (int i = 3; i >= 0; i--) {
        layer *l = &layers[i];
        cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, l->inputs, l->outputs, ROWS, 1, l->x,
                    l->inputs, l->y, l->outputs, 0, l->gradient, l->outputs);
        if (i > 0)
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, ROWS, l->inputs, l->outputs, 1,
                        l->y, l->outputs, l->weights, l->outputs, 0, l->x, l->inputs);
    }
}

int main(int argc, char **argv)
{
    static const int shapes[4][2] = {{784, 400}, {400, 40}, {20, 400}, {400, 784}};
    for (int i = 0; i < 4; i++) {
        layers[i].inputs = shapes[i][0];
        layers[i].outputs = shapes[i][1];
    }
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 1; left > 0; left--) {
        if (left == 1)
            mark();
        step();
    }
    mark();
    return EXIT_SUCCESS;
}
