pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

# A Criterion program. It sees the library's internal headers, and PITH_SOURCE_DIR for fixtures.
# LABELS: `data` for a test on real data, which only the release build runs; `threads` for one that
# ThreadSanitizer runs too.
function(pith_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name} ${arg_SOURCES})
  pith_target(${name})
  target_compile_definitions(${name} PRIVATE PITH_SOURCE_DIR="${pith_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} PkgConfig::criterion)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}")
endfunction()

add_subdirectory(core)
add_subdirectory(analysis)
if(PITH_BUILD_IO)
  add_subdirectory(io)
endif()
if(PITH_BUILD_CLI)
  add_subdirectory(cli)
endif()
