/* Transposing, packing, finding non-zeros, and moving patches of images. */
#include "guarded.h"

static void check_copy(const pith_kernels *kernels, size_t rows, size_t columns, bool transposed)
{
    size_t from_stride = columns + random_between(0, 3);
    const float *from = guarded_matrix(rows, columns, from_stride, 1);
    size_t lines = transposed ? columns : rows, length = transposed ? rows : columns;
    size_t padded = round_up(length, kernels->lanes), to_stride = padded + random_between(0, 3);
    float *to = guarded_matrix(lines, padded, to_stride, 1);
    (transposed ? kernels->transpose : kernels->pack)(from, from_stride, rows, columns, to,
                                                      to_stride);
    for (size_t line = 0; line < lines; line++) {
        for (size_t i = 0; i < padded; i++) {
            size_t source = transposed ? i * from_stride + line : line * from_stride + i;
            ASSERT_NEAR(to[line * to_stride + i], i < length ? from[source] : 0, 0);
        }
    }
    check_gaps(to, lines, padded, to_stride);
}

Test(layout, transpose_and_pack_copy_exactly_and_pad_with_zeros)
{
    FOR_EACH_ISA (isa) {
        const pith_kernels *kernels = kernels_of(isa);
        for (size_t rows = 0; rows <= 2 * kernels->lanes + 1; rows++) {
            for (size_t columns = 0; columns <= 2 * kernels->lanes + 1; columns++) {
                describe_case("%s, %zu by %zu", pith_isa_name(isa), rows, columns);
                check_copy(kernels, rows, columns, true);
                check_copy(kernels, rows, columns, false);
            }
        }
    }
}

static void check_masks(const pith_kernels *kernels, size_t rows, size_t columns, double density)
{
    static const float odd_values[] = {-0.0F, 1e-30F, -1e-30F, INFINITY, NAN};
    size_t stride = columns + random_between(0, 3);
    float *x = guarded_matrix(rows, columns, stride, density);
    if (rows && columns)
        x[random_between(0, columns - 1)] = odd_values[random_between(0, COUNT_OF(odd_values) - 1)];
    uint64_t by_row[PITH_BLOCK] = {0}, by_column[PITH_BLOCK] = {0};
    size_t count = 0;
    for (size_t r = 0; r < rows; r++) {
        for (size_t c = 0; c < columns; c++) {
            uint64_t set = x[r * stride + c] != 0;
            by_row[r] |= set << c;
            by_column[c] |= set << r;
            count += set;
        }
    }
    uint64_t *row_masks = guarded(rows, sizeof *row_masks);
    uint64_t *column_masks = random_chance(0.8) ? guarded(PITH_BLOCK, sizeof *row_masks) : NULL;
    ASSERT_NEAR(kernels->find_nonzeros(x, stride, rows, columns, row_masks, column_masks), count,
                0);
    cr_assert(same_bits(row_masks, by_row, rows * sizeof *row_masks), "%s", current_case());
    cr_assert(!column_masks || same_bits(column_masks, by_column, sizeof by_column), "%s",
              current_case());
}

Test(layout, masks_name_exactly_the_nonzeros)
{
    FOR_EACH_ISA (isa) {
        for (size_t columns = 0; columns <= PITH_BLOCK; columns++) {
            for (int quarters = 0; quarters <= 4; quarters++) {
                size_t rows = random_chance(0.2) ? PITH_BLOCK : random_between(0, PITH_BLOCK);
                describe_case("%s, %zu by %zu", pith_isa_name(isa), rows, columns);
                check_masks(kernels_of(isa), rows, columns, quarters / 4.0);
            }
        }
    }
}

/* Where element `at` of a window's patch lies in the image, or SIZE_MAX in the padding. */
static size_t under_window(const pith_patches *p, size_t window, size_t at)
{
    size_t tap = at / p->channels, across = p->width / 2;
    size_t y = window / across * 2 + tap / 4 - 1, x = window % across * 2 + tap % 4 - 1;
    return y < p->height && x < p->width ? (y * p->width + x) * p->channels + at % p->channels
                                         : SIZE_MAX;
}

static void check_patches(const pith_kernels *kernels, pith_patches p)
{
    size_t values = p.width * p.height * p.channels, length = 16 * p.channels;
    p.image = guarded_uniform(values, -1, 1);
    p.stride = length + random_between(0, 3);
    p.patches = guarded_matrix(p.count, length, p.stride, 1);
    float *expected = guarded_copy(p.image, values);
    for (size_t i = 0; i < p.count * length; i++) {
        size_t at = under_window(&p, p.first + i / length, i % length);
        if (at != SIZE_MAX)
            expected[at] += p.patches[i / length * p.stride + i % length];
    }
    kernels->scatter_patches(&p);
    for (size_t i = 0; i < values; i++)
        ASSERT_CLOSE(p.image[i], expected[i]);

    kernels->gather_patches(&p);
    for (size_t i = 0; i < p.count * length; i++) {
        size_t at = under_window(&p, p.first + i / length, i % length);
        ASSERT_NEAR(p.patches[i / length * p.stride + i % length], at == SIZE_MAX ? 0 : p.image[at],
                    0);
    }
    check_gaps(p.patches, p.count, length, p.stride);
}

Test(layout, patches_are_scattered_and_gathered_at_any_image_size)
{
    FOR_EACH_ISA (isa) {
        for (size_t i = 0; i < 200; i++) {
            pith_patches p = {.width = 2 + i % 7, .height = 2 + i % 6, .channels = 1 + i % 19};
            size_t windows = p.width / 2 * (p.height / 2);
            p.first = i % 5 ? 0 : random_between(0, windows - 1);
            p.count = i % 5 ? windows : random_between(0, windows - p.first);
            describe_case("%s, %zux%zux%zu", pith_isa_name(isa), p.width, p.height, p.channels);
            check_patches(kernels_of(isa), p);
        }
    }
}
