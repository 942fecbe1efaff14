// Each kernel of each table on one thread, on operands that fit in cache. The products show their
// share of the measured FMA peak, and the others their elements per second.
#include "common.hpp"

#include <functional>

extern "C" {
#include "kernels/table.h"
}

namespace
{

constexpr size_t COUNT = 1024; // elements in one call of an element-wise kernel
constexpr size_t ROWS = 128;

struct Arrays {
    Floats x{COUNT, -4, 4}, unit{COUNT, 0.1F, 1}, y{COUNT}, a{COUNT}, b{COUNT, 0.1F, 1};
    std::vector<uint8_t> bytes = std::vector<uint8_t>(COUNT, 7);
    uint64_t masks[2][PITH_BLOCK] = {};
    pith_noise stream{1, 1, 1};
    pith_posterior posterior{x, unit, b, COUNT};
    pith_patches patches{a, 8, 8, 4, 0, 16, y, 64};
    pith_scaler scaler{a, unit, 1};
    pith_residual residual{unit, unit, false, COUNT};
    pith_penalty penalty{PITH_TANH, 0.1F, 0.1F, unit, COUNT};
    pith_adam_args settings{1e-3, 0.9, 0.999, 1e-8, 0, 100};
    pith_adam_step step = pith_adam_factors(&settings);
};

using Kernel = void (*)(const pith_kernels &k, Arrays &v);
#define KERNEL(name, ...)                                                                          \
    {                                                                                              \
        name, [](const pith_kernels &k, Arrays &v) { __VA_ARGS__; }                                \
    }

// None of these may drift into denormals when it is repeated.
constexpr struct {
    const char *name;
    Kernel call;
} ELEMENTWISE[] = {
    KERNEL("exp", k.exp(v.x, v.y, COUNT)),
    KERNEL("relu", k.activate(PITH_RELU, v.x, v.y, COUNT)),
    KERNEL("tanh", k.activate(PITH_TANH, v.x, v.y, COUNT)),
    KERNEL("sigmoid", k.activate(PITH_SIGMOID, v.x, v.y, COUNT)),
    KERNEL("chain", k.chain(PITH_RELU, v.x, v.y, COUNT)),
    KERNEL("penalise", k.penalise(&v.penalty, v.unit, v.y, v.a)),
    KERNEL("normalise", k.normalise(&v.scaler, v.x, -9, 9, false, v.y, COUNT)),
    KERNEL("denormalise", k.denormalise(&v.scaler, v.x, v.y, COUNT)),
    KERNEL("scale", k.scale(v.x, 2, v.y, COUNT)),
    KERNEL("from_bytes", k.from_bytes(v.bytes.data(), 2, v.y, COUNT)),
    KERNEL("add_scaled", k.add_scaled(v.x, 2, v.y, COUNT)),
    KERNEL("add_product", k.add_product(v.x, v.a, v.y, COUNT)),
    KERNEL("transpose", k.transpose(v.x, 32, 32, 32, v.y, 32)),
    KERNEL("pack", k.pack(v.x, 32, 32, 32, v.y, 32)),
    KERNEL("find_nonzeros", k.find_nonzeros(v.x, 64, 16, 64, v.masks[0], v.masks[1])),
    KERNEL("gather_patches", k.gather_patches(&v.patches)),
    KERNEL("scatter_patches", k.scatter_patches(&v.patches)),
    KERNEL("adam", k.adam(&v.step, {v.y, v.a, v.b}, v.x, COUNT)),
    KERNEL("bernoulli_loss", k.bernoulli_loss(v.x, v.unit, 1, v.y, nullptr, COUNT)),
    KERNEL("residual_loss", k.residual_loss(&v.residual, v.x, v.unit, nullptr)),
    KERNEL("residual_gradient", k.residual_gradient(&v.residual, v.y, v.x, 1, v.a)),
    KERNEL("kl", k.kl(&v.posterior, v.y)),
    KERNEL("kl_gradient", k.kl_gradient(&v.posterior, v.unit, v.y, v.a)),
    KERNEL("draw", k.draw(&v.posterior, v.a, v.y)),
    KERNEL("draw_gradient", k.draw_gradient(&v.posterior, v.x, v.x, {1, 1, 1, false}, v.y, v.a)),
    KERNEL("uniform", k.uniform(v.stream, 0, v.y, COUNT)),
    KERNEL("normal", k.normal(v.stream, 0, v.y, COUNT)),
    KERNEL("binarize", k.binarize(v.stream, 0, pith_one_row(v.b, COUNT))),
    KERNEL("drop", k.drop(v.stream, 0, 0.3F, pith_one_row(v.y, COUNT))),
    KERNEL("jitter", k.jitter(v.stream, 0, 0.3F, pith_one_row(v.y, COUNT))),
};

void time_elementwise(benchmark::State &state, const Table &table, Kernel kernel)
{
    Arrays arrays;
    while (state.KeepRunning())
        kernel(*table.kernels, arrays);
    state.counters["elements"] = rate(COUNT);
}

// The argument of each product is the percentage of non-zeros, and only the arithmetic on those
// counts. b stays in L1.
double density_of(const benchmark::State &state)
{
    return static_cast<double>(state.range(0)) / 100;
}

void time_dense(benchmark::State &state, const Table &table)
{
    const size_t columns = table.kernels->tile_columns;
    Floats a(ROWS * PITH_BLOCK), b(PITH_BLOCK * columns), c(ROWS * columns);
    pith_product p{};
    p.rows = ROWS;
    p.a = a;
    p.b = b;
    p.c = c;
    p.depth = p.a_stride = PITH_BLOCK;
    p.a_step = 1;
    p.columns = p.b_stride = p.c_stride = columns;
    while (state.KeepRunning())
        table.kernels->product(&p);
    show_flops(state, table, 2.0 * ROWS * PITH_BLOCK * columns);
}

void time_sparse(benchmark::State &state, const Table &table)
{
    const pith_kernels &k = *table.kernels;
    const size_t panel = k.panel_vectors * k.lanes, columns = k.paired ? 2 * panel : panel;
    Floats a(ROWS * PITH_BLOCK, -1, 1, density_of(state)), b(PITH_BLOCK * columns),
        c(ROWS * columns);
    uint64_t masks[ROWS];
    size_t nonzeros = 0;
    for (size_t row = 0; row < ROWS; row += PITH_BLOCK)
        nonzeros += k.find_nonzeros(a + row * PITH_BLOCK, PITH_BLOCK, PITH_BLOCK, PITH_BLOCK,
                                    masks + row, nullptr);
    pith_sparse_product p{};
    p.rows = ROWS;
    p.masks = masks;
    p.a = a;
    p.a_stride = PITH_BLOCK;
    p.b[0] = b;
    p.b[1] = k.paired ? b + PITH_BLOCK * panel : nullptr;
    p.c = c;
    p.columns = p.c_stride = columns;
    while (state.KeepRunning())
        k.sparse_product(&p);
    show_flops(state, table, 2.0 * nonzeros * columns);
}

// Both backward products and Adam.
void time_fused(benchmark::State &state, const Table &table)
{
    const pith_kernels &k = *table.kernels;
    const size_t rows = k.list_rows, units = PITH_BLOCK, columns = k.panel_vectors * k.lanes;
    Floats x(rows * units, -1, 1, density_of(state)), dy(rows * columns),
        dots(rows * units * k.lanes);
    Floats weights(units * columns), mean(units * columns), square(units * columns, 0.1F, 1);
    std::vector<uint64_t> row_masks(PITH_BLOCK), masks(rows);
    std::vector<pith_nonzero> nonzeros(rows * units);
    std::vector<size_t> bounds(units + 1);
    for (size_t row = 0; row < rows; row += PITH_BLOCK)
        k.find_nonzeros(x + row * units, units, PITH_BLOCK, units, row_masks.data(), &masks[row]);
    Arrays arrays;
    pith_list_product p{};
    p.lists = {units, nonzeros.data(), bounds.data()};
    k.list_nonzeros(x, units, rows, masks.data(), units, columns, p.lists);
    p.columns = columns;
    p.b = dy;
    p.step = &arrays.step;
    p.trained = {weights, mean, square};
    p.dots = dots;
    while (state.KeepRunning())
        k.list_product(&p);
    show_flops(state, table, 4.0 * bounds[units] * columns);
}

} // namespace

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    for (const Table &table : available_tables()) {
        add_benchmark(table.name + "/dense", time_dense, table);
        add_benchmark(table.name + "/sparse", time_sparse, table)->Arg(20)->Arg(50);
        add_benchmark(table.name + "/fused", time_fused, table)->Arg(20)->Arg(50);
        for (const auto &kernel : ELEMENTWISE)
            add_benchmark(table.name + "/" + kernel.name, time_elementwise, table, kernel.call);
    }
    benchmark::RunSpecifiedBenchmarks();
}
