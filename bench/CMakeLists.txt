enable_language(CXX)
find_package(benchmark REQUIRED)

function(pith_add_benchmark name)
  add_executable(bench_${name} ${name}.cpp)
  pith_target(bench_${name})
  set_target_properties(bench_${name} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  target_link_libraries(bench_${name} PRIVATE pith::pith benchmark::benchmark ${ARGN})
endfunction()

pith_add_benchmark(kernels)
pith_add_benchmark(step)

add_executable(bench_traced_step traced_step.c)
pith_target(bench_traced_step)
target_link_libraries(bench_traced_step PRIVATE pith::pith)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(bench_hide_avx512 MODULE hide_avx512.c)
  pith_target(bench_hide_avx512)
endif()

if(PITH_BUILD_IO)
  add_executable(bench_cores cores.c)
  pith_target(bench_cores)
  target_link_libraries(bench_cores PRIVATE pith::io)
  target_link_options(bench_cores PRIVATE
    LINKER:--wrap=pith_allowed_cores,--wrap=pith_team_run,--wrap=pith_team_for)
endif()

pkg_check_modules(openblas IMPORTED_TARGET openblas)
find_library(PITH_DNNL dnnl)
if(openblas_FOUND AND PITH_DNNL)
  pith_add_benchmark(products PkgConfig::openblas ${PITH_DNNL})
else()
  message(STATUS "bench_products is left out: it needs OpenBLAS and oneDNN")
endif()
