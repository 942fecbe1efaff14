// Whole training steps of the reference model on one thread, for each table. `flops` counts the
// dense arithmetic that a step stands for, so skipping zeros can take it past the FMA peak.
#include "common.hpp"
#include "pith/pith.h"

namespace
{

constexpr size_t FEATURES = 784, ROWS = 1024;

void time_step(benchmark::State &state, const Table &table)
{
    pith_config config;
    pith_config_init(&config, FEATURES);
    config.batch_size = static_cast<uint32_t>(state.range(0));
    pith_options options{};
    options.isa = table.isa;
    options.threads = 1;
    pith_model *model = nullptr;
    pith_error error;
    if (pith_create(&config, &options, &model, &error) != PITH_OK)
        return state.SkipWithError(error.message);

    Floats pixels(ROWS * FEATURES, 0, 1, static_cast<double>(state.range(1)) / 100);
    pith_data batch{};
    batch.rows = config.batch_size;
    batch.features = FEATURES;
    for (size_t row = 0; state.KeepRunning(); row = (row + batch.rows) % ROWS) {
        batch.values = pixels + row * FEATURES;
        if (pith_train_step(model, &batch, nullptr, &error) != PITH_OK)
            state.SkipWithError(error.message);
    }
    pith_destroy(model);
    // Three products for each layer, but for the first, whose input needs no gradient.
    double weights = config.hidden.width[0] * (5.0 * FEATURES + 9.0 * config.latent);
    show_flops(state, table, 2 * weights * config.batch_size);
}

} // namespace

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    for (const Table &table : available_tables())
        add_benchmark(table.name + "/step", time_step, table)
            ->ArgsProduct({{1, 16, 128}, {19, 50, 100}})
            ->ArgNames({"batch", "percent_nonzero"})
            ->Unit(benchmark::kMicrosecond);
    benchmark::RunSpecifiedBenchmarks();
}
