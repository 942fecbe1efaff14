pith_add_test(test_os LIBRARIES pith::pith LABELS native
  SOURCES folder.c test_core_kinds.c test_quota.c test_replace_file.c)

add_test(NAME test_system_headers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/system_headers.sh)
set_tests_properties(test_system_headers PROPERTIES LABELS native)
