/* Arithmetic on sizes. */
#ifndef PITH_BASE_SIZES_H
#define PITH_BASE_SIZES_H

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t max_size(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t div_up(size_t a, size_t b) { return a / b + (a % b != 0); }
static inline size_t round_up(size_t a, size_t b) { return div_up(a, b) * b; }

/* These two stick at SIZE_MAX, which no allocation satisfies, so one check at the end is enough. */
static inline size_t add_sizes(size_t a, size_t b)
{
    size_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

static inline size_t mul_sizes(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

typedef struct span {
    size_t first, count;
} span;

/* `part`, which counts from the start of `whole`, in the terms of `whole` itself. */
static inline span within(span whole, span part)
{
    return (span){whole.first + part.first, part.count};
}

/* Part `index` of `total` items cut into `parts` as evenly as can be, longer parts first. */
static inline span even_part(size_t total, size_t parts, size_t index)
{
    size_t each = total / parts, longer = total % parts;
    return (span){index * each + min_size(index, longer), each + (index < longer)};
}

/* The same, cut only at multiples of `unit`. */
static inline span aligned_part(size_t total, size_t unit, size_t parts, size_t index)
{
    span units = even_part(div_up(total, unit), parts, index);
    size_t first = min_size(units.first * unit, total);
    return (span){first, min_size(units.count * unit, total - first)};
}

#endif
