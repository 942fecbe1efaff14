# tests/fuzz/run builds and runs these.
add_executable(fuzz_seeds seeds.c support.c)
foreach(name idx npy csv model)
  add_executable(fuzz_${name} fuzz_${name}.c support.c)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
foreach(name seeds idx npy csv model)
  pith_target(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE pith_io)
endforeach()

# Coverage of the kernels tells a parser's fuzzer nothing, and takes minutes to compile. The targets
# run the scalar ones, which keep their sanitizers.
file(GLOB kernels ${pith_SOURCE_DIR}/arch/*/kernels.c)
foreach(file ${kernels})
  set(options -fno-sanitize=all -O0)
  if(file MATCHES "/scalar/kernels.c$")
    set(options -fno-sanitize=fuzzer-no-link -O0)
  endif()
  set_property(SOURCE ${file} TARGET_DIRECTORY pith_objects
    APPEND PROPERTY COMPILE_OPTIONS ${options})
endforeach()
