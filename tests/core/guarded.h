/* Arrays for kernel tests: each touches an unmapped page, at its end or its start by chance. */
#ifndef PITH_TESTS_CORE_GUARDED_H
#define PITH_TESTS_CORE_GUARDED_H

#include "kernels/table.h"
#include "support.h"

/* The memory is handed out again after GUARDED_ARRAYS more calls. It starts as all NaN. */
#define GUARDED_ARRAYS 16
void *guarded(size_t count, size_t size);
float *guarded_nans(size_t count);
float *guarded_uniform(size_t count, float low, float high);
float *guarded_copy(const float *values, size_t count);

/* Values in [-1, 1], a share `density` of them not zero. The gaps between rows hold NaN, and the
 * last row has no gap. */
float *guarded_matrix(size_t rows, size_t columns, size_t stride, double density);
/* Asserts that such gaps still hold NaN. */
void check_gaps(const float *matrix, size_t rows, size_t columns, size_t stride);

const pith_kernels *kernels_of(pith_isa isa);

/* Calls `check` on every table with every count up to three of the widest vectors, then with
 * counts around the kernels' block sizes. */
void sweep_counts(void (*check)(const pith_kernels *kernels, size_t count));

/* Within rounding of a value near 1, or of `expected` if that is larger. */
#define ASSERT_CLOSE(got, expected) check_close((got), (expected), #got, __LINE__)
void check_close(double got, double expected, const char *what, int line);

double activated(pith_activation activation, double x);

/* One weight and its moments after PyTorch's AdamW. */
typedef struct adam_state {
    double weight, mean, square;
} adam_state;
adam_state after_adam(const pith_adam_args *args, adam_state before, double gradient);

#endif
