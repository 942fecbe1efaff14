#include "guarded.h"

#include <sys/mman.h>

enum { GUARD = 1 << 16, ROOM = 1 << 22 }; /* whole pages of any size in use */

void *guarded(size_t count, size_t size)
{
    static char *rooms[GUARDED_ARRAYS];
    static size_t turn;
    char **room = &rooms[turn++ % GUARDED_ARRAYS];
    if (!*room) {
        char *pages = mmap(NULL, ROOM + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED || mprotect(pages + GUARD, ROOM, PROT_READ | PROT_WRITE) != 0)
            abort();
        *room = pages + GUARD;
    }
    size_t bytes = count * size;
    if (bytes > ROOM)
        abort();
    return memset(*room + (random_chance(0.75) ? ROOM - bytes : 0), 0xFF, bytes);
}

float *guarded_nans(size_t count) { return guarded(count, sizeof(float)); }

float *guarded_uniform(size_t count, float low, float high)
{
    float *values = guarded_nans(count);
    for (size_t i = 0; i < count; i++)
        values[i] = random_uniform(low, high);
    return values;
}

float *guarded_copy(const float *values, size_t count)
{
    return memcpy(guarded_nans(count), values, count * sizeof *values);
}

float *guarded_matrix(size_t rows, size_t columns, size_t stride, double density)
{
    float *values = guarded_nans(rows ? (rows - 1) * stride + columns : 0);
    for (size_t r = 0; r < rows; r++)
        for (size_t c = 0; c < columns; c++)
            values[r * stride + c] =
                density >= 1 || random_chance(density) ? random_uniform(-1, 1) : 0;
    return values;
}

void check_gaps(const float *matrix, size_t rows, size_t columns, size_t stride)
{
    for (size_t r = 0; r + 1 < rows; r++)
        for (size_t c = columns; c < stride; c++)
            if (!isnan(matrix[r * stride + c]))
                cr_assert_fail("%s: wrote past the end of row %zu", current_case(), r);
}

const pith_kernels *kernels_of(pith_isa isa)
{
    const pith_kernels *kernels = NULL;
    OK(pith_kernels_select(isa, &kernels, &last_error));
    return kernels;
}

void sweep_counts(void (*check)(const pith_kernels *kernels, size_t count))
{
    static const size_t longer[] = {63, 64, 65, 255, 257, 511, 513, 1023, 1024, 1025, 2100};
    enum { SHORT = 50 };
    FOR_EACH_ISA (isa) {
        for (size_t i = 0; i < SHORT + COUNT_OF(longer); i++) {
            size_t count = i < SHORT ? i : longer[i - SHORT];
            describe_case("%s, count %zu", pith_isa_name(isa), count);
            check(kernels_of(isa), count);
        }
    }
}

void check_close(double got, double expected, const char *what, int line)
{
    check_near(got, expected, 2e-6 * fmax(1, fabs(expected)), what, line);
}

double activated(pith_activation activation, double x)
{
    if (activation == PITH_RELU)
        return fmax(x, 0);
    if (activation == PITH_TANH)
        return tanh(x);
    return activation == PITH_SIGMOID ? 1 / (1 + exp(-x)) : x;
}

adam_state after_adam(const pith_adam_args *args, adam_state before, double gradient)
{
    double mean = args->beta1 * before.mean + (1 - args->beta1) * gradient;
    double square = args->beta2 * before.square + (1 - args->beta2) * gradient * gradient;
    double direction = mean / (1 - pow(args->beta1, (double)args->step));
    double size = sqrt(square / (1 - pow(args->beta2, (double)args->step))) + args->epsilon;
    double kept = before.weight * (1 - args->lr * args->weight_decay);
    return (adam_state){kept - args->lr * direction / size, mean, square};
}
