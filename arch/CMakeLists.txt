target_sources(pith_objects PRIVATE cpu.c)
target_include_directories(pith_objects PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

# Only these files get instruction-set flags.
function(pith_add_table isa)
  target_sources(pith_objects PRIVATE ${isa}/kernels.c)
  set_source_files_properties(${isa}/kernels.c TARGET_DIRECTORY pith_objects
    PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

pith_add_table(scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  pith_add_table(avx2 -mavx2 -mfma -mbmi -mbmi2)
  pith_add_table(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mbmi -mbmi2)
else()
  pith_add_table(neon)
endif()
