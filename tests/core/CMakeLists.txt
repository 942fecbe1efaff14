add_library(core_test_support STATIC support.c support_models.c guarded.c people.c)
pith_target(core_test_support)
target_link_libraries(core_test_support PUBLIC pith::pith PkgConfig::criterion)

pith_add_test(test_kernels LIBRARIES core_test_support SOURCES
  test_elementwise.c test_layout.c test_lists.c test_losses.c test_noise.c test_norm_kernels.c
  test_planner.c test_products.c)

# What depends on the table in use, and so runs under emulation too.
pith_add_test(test_model LIBRARIES core_test_support SOURCES
  graphs.c oracle.c oracle_layers.c test_graph.c test_layers.c test_autoregression.c
  test_arena.c test_data.c test_differences.c test_fine_tuning.c test_fixtures.c test_mathematics.c test_routes.c)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set_tests_properties(test_model PROPERTIES ENVIRONMENT PITH_TEST_SEEDS=8)
endif()

pith_add_test(test_training LIBRARIES core_test_support LABELS native SOURCES
  test_config.c test_file.c test_fit.c test_inference.c test_pixels.c test_resume.c
  test_schema.c test_score.c)

pith_add_test(test_mcmc LIBRARIES core_test_support LABELS native SOURCES test_mcmc.c test_priors.c)

pith_add_test(test_imputer LIBRARIES core_test_support LABELS native SOURCES test_imputer.c)

pith_add_test(test_detectors LIBRARIES core_test_support LABELS native SOURCES
  plant.c test_screening.c test_split.c)

pith_add_test(test_threads LIBRARIES core_test_support pthread LABELS threads SOURCES test_threads.c)
target_link_options(test_threads PRIVATE LINKER:--wrap=pith_allowed_cores,--wrap=pthread_create)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set_tests_properties(test_threads PROPERTIES ENVIRONMENT PITH_TEST_EMULATED=1)
endif()

pith_add_test(test_allocation LIBRARIES core_test_support LABELS native SOURCES test_allocation.c)
if(PITH_SANITIZE)
  target_compile_definitions(test_allocation PRIVATE PITH_SANITIZED)
endif()

if(PITH_BUILD_CLI)
  add_test(NAME test_objectives_page
    COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_objectives_page.py $<TARGET_FILE:pith_cli>)
  set_tests_properties(test_objectives_page PROPERTIES LABELS native)
endif()
