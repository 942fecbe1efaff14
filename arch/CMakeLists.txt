target_sources(pith_objects PRIVATE cpu.c tables.c)
target_include_directories(pith_objects PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

# Only these files get instruction-set flags. Clang would turn a loop that fills an array of vectors
# into a memcpy, and then keep that array in memory; and it warns of any loop that it leaves rolled.
function(pith_add_table isa)
  set(flags ${ARGN})
  if(CMAKE_C_COMPILER_ID STREQUAL Clang)
    list(APPEND flags -fno-builtin-memcpy -Wno-pass-failed)
  endif()
  target_sources(pith_objects PRIVATE ${isa}/kernels.c)
  set_source_files_properties(${isa}/kernels.c TARGET_DIRECTORY pith_objects
    PROPERTIES COMPILE_OPTIONS "${flags}")
endfunction()

# The compiler is asked, as in tables.c, since a 32-bit system may run on a 64-bit kernel.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" PITH_X86_64)
check_symbol_exists(__aarch64__ "" PITH_ARM64)
check_symbol_exists(__ARM_FP "" PITH_ARM_WITH_FLOATS)

# Where there is always a vector table, the scalar one is only a reference, and may as well be small.
if(PITH_X86_64 OR PITH_ARM64)
  pith_add_table(scalar -DCOMPACT $<$<CONFIG:Release>:-Os>)
else()
  pith_add_table(scalar)
endif()

# Without a vector unit the compiler would split each vector up, and run out of registers.
foreach(macro __SSE2__ __ALTIVEC__ __riscv_vector __loongarch_sx __mips_msa __wasm_simd128__)
  check_symbol_exists(${macro} "" PITH_HAS${macro})
  if(PITH_HAS${macro})
    pith_add_table(portable)
    target_compile_definitions(pith_objects PRIVATE PITH_HAS_PORTABLE_TABLE)
    break()
  endif()
endforeach()

# By default GCC starts ARM's loads so early that sums spill. A core that reorders needs no such help.
set(out_of_order $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>)
set(in_order $<$<C_COMPILER_ID:GNU>:--param=sched-pressure-algorithm=1>)
if(PITH_X86_64)
  # Haswell does not claim PREFETCHW, but runs it as a no-op.
  pith_add_table(avx2 -mavx2 -mfma -mbmi -mbmi2 -mprfchw)
  pith_add_table(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mbmi -mbmi2 -mprfchw)
elseif(PITH_ARM64)
  pith_add_table(neon -mtune=cortex-a72 ${out_of_order})
  pith_add_table(neon_inorder -mtune=cortex-a53 ${in_order})
elseif(PITH_ARM_WITH_FLOATS)
  pith_add_table(neon -march=armv7-a -mfpu=neon-vfpv4 ${out_of_order})
  pith_add_table(neon_inorder -march=armv7-a -mfpu=neon-vfpv4 -mtune=cortex-a7 ${in_order})
endif()
