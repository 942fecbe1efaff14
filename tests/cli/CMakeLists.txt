# These tests run the command, so they are for the host.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(cli_harness OBJECT harness.c samples.c)
pith_target(cli_harness)
target_compile_definitions(cli_harness PUBLIC
  PITH_COMMAND="$<TARGET_FILE:pith_cli>" PITH_WRITE_MANUAL="$<TARGET_FILE:pith_write_manual>")
target_link_libraries(cli_harness PUBLIC PkgConfig::criterion PkgConfig::jansson m)
add_dependencies(cli_harness pith_cli pith_write_manual)

pith_add_test(test_cli LIBRARIES cli_harness LABELS native
  SOURCES test_calls.c test_fine_tuning.c test_generative.c test_inference.c
  test_manual.c test_model_path.c test_released_files.c
  test_score.c test_stopping.c test_terminal.c
  test_screening.c test_tables.c test_train.c)
pith_add_test(test_cli_data LIBRARIES cli_harness LABELS data native SOURCES test_real_data.c)
# Each of these uses every core already.
set_tests_properties(test_cli_data PROPERTIES ENVIRONMENT CRITERION_JOBS=1)
pith_add_test(test_cli_faults LIBRARIES cli_harness LABELS data native SOURCES test_faults.c)
