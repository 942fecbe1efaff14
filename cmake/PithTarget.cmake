# The language, warnings and include paths that every C target of the project gets.
function(pith_target target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
  # No contraction: a multiply-add is fused where the code says so, under every compiler.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno
    -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${pith_SOURCE_DIR}/include>
    PRIVATE ${pith_SOURCE_DIR}/src)
endfunction()
