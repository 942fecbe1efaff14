enable_language(CXX)
find_package(benchmark REQUIRED)

function(pith_add_benchmark name)
  add_executable(bench_${name} ${name}.cpp)
  pith_target(bench_${name})
  target_compile_features(bench_${name} PRIVATE cxx_std_17)
  target_link_libraries(bench_${name} PRIVATE pith::pith benchmark::benchmark ${ARGN})
endfunction()

pith_add_benchmark(kernels)

pkg_check_modules(openblas IMPORTED_TARGET openblas)
find_library(PITH_DNNL dnnl)
if(openblas_FOUND AND PITH_DNNL)
  pith_add_benchmark(products PkgConfig::openblas ${PITH_DNNL})
else()
  message(STATUS "bench_products is left out: it needs OpenBLAS and oneDNN")
endif()
