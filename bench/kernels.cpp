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
    KERNEL("draw_gradient", k.draw_gradient(&v.posterior, v.x, v.x, 1, v.y, v.a)),
    KERNEL("uniform", k.uniform(v.stream, 0, v.y, COUNT)),
    KERNEL("normal", k.normal(v.stream, 0, v.y, COUNT)),
    KERNEL("binarize", k.binarize(v.stream, 0, v.b, COUNT)),
    KERNEL("drop", k.drop(v.stream, 0, 0.3F, v.y, COUNT)),
    KERNEL("jitter", k.jitter(v.stream, 0, 0.3F, v.y, COUNT)),
};

void time_elementwise(benchmark::State &state, const Table &table, Kernel kernel)
{
    Arrays arrays;
    while (state.KeepRunning())
        kernel(*table.kernels, arrays);
    state.counters["elements"] = rate(COUNT);
}

enum class Route { dense, sparse, fused };

// One block of depth against one panel. The argument is the percentage of non-zeros, and only the
// arithmetic on those counts.
void time_product(benchmark::State &state, const Table &table, Route route)
{
    const pith_kernels &k = *table.kernels;
    size_t columns = route == Route::dense ? k.tile_columns : k.panel_vectors * k.lanes;
    size_t depth = std::min<size_t>(PITH_BLOCK, 7168 / columns); // b stays in L1
    Floats a(ROWS * depth, -1, 1, static_cast<double>(state.range(0)) / 100), b(depth * columns);
    Floats c(ROWS * columns), mean(ROWS * columns), square(ROWS * columns, 0.1F, 1),
        dots(ROWS * depth);
    Floats carry(ROWS * depth * k.lanes);
    uint64_t masks[ROWS];
    size_t nonzeros = 0;
    for (size_t row = 0; row < ROWS; row += PITH_BLOCK)
        nonzeros +=
            k.find_nonzeros(a + row * depth, depth, PITH_BLOCK, depth, masks + row, nullptr);

    Arrays arrays;
    pith_sparse_product job{};
    pith_product &p = job.product;
    p.rows = ROWS;
    p.a = a;
    p.b = b;
    p.c = c;
    p.depth = p.a_stride = depth;
    p.a_step = 1;
    p.columns = p.b_stride = p.c_stride = columns;
    job.masks = masks;
    if (route == Route::fused) {
        job.step = &arrays.step;
        job.trained = {c, mean, square};
        job.dots = dots;
        job.carry = carry;
    }
    while (state.KeepRunning())
        route == Route::dense ? k.product(&p) : k.sparse_product(&job);
    show_flops(state, table, (route == Route::fused ? 4.0 : 2.0) * nonzeros * columns);
}

} // namespace

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    for (const Table &table : available_tables()) {
        add_benchmark(table.name + "/dense", time_product, table, Route::dense)->Arg(100);
        add_benchmark(table.name + "/sparse", time_product, table, Route::sparse)->Arg(20)->Arg(50);
        add_benchmark(table.name + "/fused", time_product, table, Route::fused)->Arg(20)->Arg(50);
        for (const auto &kernel : ELEMENTWISE)
            add_benchmark(table.name + "/" + kernel.name, time_elementwise, table, kernel.call);
    }
    benchmark::RunSpecifiedBenchmarks();
}
