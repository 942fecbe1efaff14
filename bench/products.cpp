// A dense layer's three products on one thread: pith beside OpenBLAS and oneDNN. Run it through
// bench/products, which gives each peer its best kernels. PITH_ISA names another table than the
// best.
#include "common.hpp"

#include <cblas.h>
#include <cstdio>
#include <dnnl.hpp>
#include <functional>
#include <map>

namespace
{

struct Layer {
    size_t rows, inputs, outputs;
};

// The reference job's layers first, then other widths and batch sizes.
const Layer LAYERS[] = {{128, 784, 400}, {128, 400, 784}, {128, 400, 40},   {128, 20, 400},
                        {1, 784, 400},   {16, 784, 400},  {32, 784, 64},    {37, 131, 257},
                        {100, 333, 77},  {255, 501, 999}, {512, 1024, 1024}};

struct Product {
    std::string name;
    size_t m, n, k;
    bool transpose_a, transpose_b;

    size_t a_stride() const { return transpose_a ? m : k; }
    size_t b_stride() const { return transpose_b ? k : n; }
    double flops() const { return 2.0 * m * n * k; }
};

std::vector<Product> all_products()
{
    std::vector<Product> products;
    for (auto [rows, inputs, outputs] : LAYERS) {
        std::string shape =
            std::to_string(rows) + "x" + std::to_string(inputs) + "x" + std::to_string(outputs);
        products.push_back({shape + "/forward", rows, outputs, inputs, false, false});
        products.push_back({shape + "/inputs", rows, inputs, outputs, false, true});
        products.push_back({shape + "/weights", inputs, outputs, rows, true, false});
    }
    return products;
}

// Set-up, such as generating code, happens once; the call that it returns is what is timed.
using Call = std::function<void()>;
using Library = std::function<Call(const Product &, float *a, float *b, float *c)>;

Library pith(const pith_kernels *kernels)
{
    return [kernels](const Product &p, float *a, float *b, float *c) -> Call {
        pith_gemm_args args{p.m,   p.n,          p.k,           a, p.a_stride(), p.transpose_a,
                            b,     p.b_stride(), p.transpose_b, c, p.n,          nullptr,
                            false, PITH_LINEAR};
        return [=] { pith_gemm(kernels, &args); };
    };
}

Call openblas(const Product &p, float *a, float *b, float *c)
{
    return [=] {
        cblas_sgemm(CblasRowMajor, p.transpose_a ? CblasTrans : CblasNoTrans,
                    p.transpose_b ? CblasTrans : CblasNoTrans, p.m, p.n, p.k, 1, a, p.a_stride(), b,
                    p.b_stride(), 0, c, p.n);
    };
}

Call onednn_sgemm(const Product &p, float *a, float *b, float *c)
{
    return [=] {
        dnnl::sgemm(p.transpose_a ? 'T' : 'N', p.transpose_b ? 'T' : 'N', p.m, p.n, p.k, 1, a,
                    p.a_stride(), b, p.b_stride(), 0, c, p.n);
    };
}

Call onednn_matmul(const Product &p, float *a, float *b, float *c)
{
    using dnnl::memory;
    dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    auto matrix = [](memory::dim rows, memory::dim columns, bool transposed) {
        return memory::desc({rows, columns}, memory::data_type::f32,
                            transposed ? memory::format_tag::ba : memory::format_tag::ab);
    };
    auto left = matrix(p.m, p.k, p.transpose_a), right = matrix(p.k, p.n, p.transpose_b),
         result = matrix(p.m, p.n, false);
#if DNNL_VERSION_MAJOR >= 3
    dnnl::matmul matmul({engine, left, right, result});
#else
    dnnl::matmul matmul({dnnl::matmul::desc(left, right, result), engine});
#endif
    std::unordered_map<int, memory> arguments{{DNNL_ARG_SRC, {left, engine, a}},
                                              {DNNL_ARG_WEIGHTS, {right, engine, b}},
                                              {DNNL_ARG_DST, {result, engine, c}}};
    return [matmul, arguments, engine, stream = dnnl::stream(engine)]() mutable {
        matmul.execute(stream, arguments);
        stream.wait();
    };
}

void time_product(benchmark::State &state, const Product &p, const Library &library)
{
    Floats a(p.m * p.k), b(p.k * p.n), c(p.m * p.n), expected(p.m * p.n);
    Call call = library(p, a, b, c);
    call();
    openblas(p, a, b, expected)();
    for (size_t i = 0; i < p.m * p.n; i++)
        if (!(std::abs(c[i] - expected[i]) < 1e-3F))
            return state.SkipWithError("the product differs from OpenBLAS's");
    while (state.KeepRunning())
        call();
    state.counters["flops"] = rate(p.flops());
}

// Keeps each benchmark's best repetition, and prints a line for each product.
class Comparison : public benchmark::BenchmarkReporter
{
  public:
    bool ReportContext(const Context &) override { return true; }

    void ReportRuns(const std::vector<Run> &runs) override
    {
        for (const Run &run : runs) {
            auto flops = run.counters.find("flops");
            double &best = gflops[run.run_name.function_name];
            if (flops == run.counters.end())
                std::printf("%s failed\n", run.benchmark_name().c_str());
            else if (run.run_type == Run::RT_Iteration)
                best = std::max(best, flops->second / 1e9);
        }
    }

    void print(double peak)
    {
        std::printf("%-24s %7s %8s %9s %7s %14s\n", "rows x inputs x outputs", "pith", "of peak",
                    "OpenBLAS", "oneDNN", "pith/best peer");
        for (const Product &p : all_products()) {
            double own = gflops[p.name + "/pith"], blas = gflops[p.name + "/openblas"];
            double dnn =
                std::max(gflops[p.name + "/onednn_sgemm"], gflops[p.name + "/onednn_matmul"]);
            if (own > 0)
                std::printf("%-24s %7.1f %7.0f%% %9.1f %7.1f %14.2f\n", p.name.c_str(), own,
                            100 * own / peak, blas, dnn, own / std::max(blas, dnn));
        }
    }

  private:
    std::map<std::string, double> gflops;
};

} // namespace

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    const char *name = std::getenv("PITH_ISA");
    std::string wanted = name ? name : pith_isa_name(pith_isa_best());
    for (const Table &table : available_tables()) {
        if (table.name != wanted)
            continue;
        const std::pair<const char *, Library> libraries[] = {{"/pith", pith(table.kernels)},
                                                              {"/openblas", openblas},
                                                              {"/onednn_sgemm", onednn_sgemm},
                                                              {"/onednn_matmul", onednn_matmul}};
        for (const Product &product : all_products())
            for (const auto &[suffix, library] : libraries)
                add_benchmark(product.name + suffix, time_product, product, library);
        Comparison comparison;
        benchmark::RunSpecifiedBenchmarks(&comparison);
        std::printf("GFLOPS. pith %s, FMA peak %.1f; %s; oneDNN %d.%d, the faster of sgemm and "
                    "matmul\n",
                    wanted.c_str(), table.peak, openblas_get_config(), dnnl::version()->major,
                    dnnl::version()->minor);
        comparison.print(table.peak);
        return 0;
    }
    std::fprintf(stderr, "this CPU has no table named %s\n", wanted.c_str());
    return 1;
}
