// What the Google Benchmark programs share.
#ifndef PITH_BENCH_COMMON_HPP
#define PITH_BENCH_COMMON_HPP

#include "pith/kernels.h"

#include <algorithm>
#include <benchmark/benchmark.h>
#include <cstdlib>
#include <memory>
#include <random>
#include <string>
#include <vector>

// Random values in [low, high) on a cache-line boundary; all but a share `density` are zero.
class Floats
{
  public:
    explicit Floats(size_t count, float low = -1, float high = 1, double density = 1)
        : values(static_cast<float *>(std::aligned_alloc(64, (count / 16 + 1) * 64)), std::free)
    {
        std::mt19937 random(static_cast<unsigned>(count));
        std::uniform_real_distribution<float> value(low, high);
        std::bernoulli_distribution kept(density);
        std::generate_n(values.get(), count, [&] { return kept(random) ? value(random) : 0; });
    }
    operator float *() const { return values.get(); }

  private:
    std::unique_ptr<float, void (*)(void *)> values;
};

struct Table {
    pith_isa isa;
    std::string name;
    const pith_kernels *kernels;
    double peak; // GFLOPS
};

// Every table that this CPU runs, with the best of three measurements of its FMA peak.
inline std::vector<Table> available_tables()
{
    std::vector<Table> tables;
    for (int index = PITH_ISA_SCALAR; index < PITH_ISA_COUNT; index++) {
        auto isa = static_cast<pith_isa>(index);
        Table table{isa, pith_isa_name(isa), nullptr, 0};
        if (pith_kernels_select(isa, &table.kernels, nullptr) != PITH_OK)
            continue;
        for (int attempt = 0; attempt < 3; attempt++)
            table.peak = std::max(table.peak, pith_measure_peak(table.kernels));
        benchmark::AddCustomContext(table.name + " FMA peak, GFLOPS", std::to_string(table.peak));
        tables.push_back(table);
    }
    return tables;
}

// A counter that shows `amount` per second, given the amount of one iteration.
inline benchmark::Counter rate(double amount)
{
    return {amount, benchmark::Counter::kIsIterationInvariantRate};
}

inline void show_flops(benchmark::State &state, const Table &table, double flops)
{
    state.counters["flops"] = rate(flops);
    state.counters["percent_of_peak"] = rate(100 * flops / (table.peak * 1e9));
}

template <class Function, class... Arguments>
auto *add_benchmark(const std::string &name, Function function, Arguments... arguments)
{
    return benchmark::RegisterBenchmark(name.c_str(), function, arguments...);
}

#endif
