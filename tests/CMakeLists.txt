pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

add_library(pith_test_support INTERFACE)
target_link_libraries(pith_test_support INTERFACE PkgConfig::criterion)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # GCC 12 crashes while vectorising sums of doubles from floats, as the tests' oracles have.
  target_compile_options(pith_test_support INTERFACE -fno-tree-vectorize)
endif()

# Puts the functions of support/NAME.c in place of the C library's, in every test.
function(pith_interpose name)
  add_library(${name} OBJECT support/${name}.c)
  pith_target(${name})
  target_link_libraries(pith_test_support INTERFACE $<TARGET_OBJECTS:${name}> -rdynamic)
  add_dependencies(pith_test_support ${name})
endfunction()

if(PITH_SANITIZE STREQUAL thread)
  pith_interpose(tsan_arena)
endif()
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(options ${CMAKE_CROSSCOMPILING_EMULATOR})
  list(POP_FRONT options emulator)
  find_program(PITH_EMULATOR ${emulator} REQUIRED)
  list(JOIN options "\",\"" options)
  pith_interpose(emulated_exec)
  target_compile_definitions(emulated_exec PRIVATE
    "PITH_EMULATOR=\"${PITH_EMULATOR}\",\"${options}\"")
endif()

add_custom_target(thread_tests)

# A Criterion program. It sees the library's internal headers, and PITH_SOURCE_DIR for fixtures.
# LABELS choose the presets that run it:
#   data     uses real data, so only the release build runs it
#   long     trains too long for the sanitizers, so likewise
#   native   is too slow for QEMU, or starts the host's programs
#   threads  also runs under ThreadSanitizer
function(pith_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${arg_SOURCES})
  pith_target(${name})
  target_compile_definitions(${name} PRIVATE PITH_SOURCE_DIR="${pith_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} pith_test_support)
  add_test(NAME ${name} COMMAND ${name})
  # Criterion passes a test whose process a sanitizer fails only as it exits.
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" TIMEOUT 900
    FAIL_REGULAR_EXPRESSION "SUMMARY: [A-Za-z]+Sanitizer")
  if(threads IN_LIST arg_LABELS)
    add_dependencies(thread_tests ${name})
  endif()
endfunction()

add_subdirectory(os)
add_subdirectory(core)
add_subdirectory(analysis)
if(PITH_BUILD_IO)
  add_subdirectory(io)
  add_subdirectory(file)
endif()
if(PITH_BUILD_CLI)
  add_subdirectory(cli)
endif()

add_test(NAME test_scripts COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/packaging/test_scripts.py)
set_tests_properties(test_scripts PROPERTIES LABELS data)
