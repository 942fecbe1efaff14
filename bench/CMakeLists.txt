enable_language(CXX)
find_package(benchmark REQUIRED)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
find_library(PITH_DNNL dnnl REQUIRED)

function(pith_add_benchmark name)
  add_executable(bench_${name} ${name}.cpp)
  target_compile_features(bench_${name} PRIVATE cxx_std_17)
  target_compile_options(bench_${name} PRIVATE -Wall -Wextra)
  target_link_libraries(bench_${name} PRIVATE pith::pith benchmark::benchmark ${ARGN})
endfunction()

pith_add_benchmark(products PkgConfig::openblas ${PITH_DNNL})
