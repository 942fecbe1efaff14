add_library(analysis_support STATIC synthetic.c)
pith_target(analysis_support)
target_link_libraries(analysis_support PUBLIC core_test_support pith::analysis)

pith_add_test(test_analysis LIBRARIES analysis_support PkgConfig::jansson SOURCES
  test_maps.c test_mixture.c test_scores.c test_sklearn.c)
pith_add_test(test_findings LIBRARIES analysis_support LABELS native SOURCES test_findings.c
  test_rejection.c test_remedies.c)
pith_add_test(test_defaults LIBRARIES analysis_support LABELS long native SOURCES test_defaults.c)
pith_add_test(test_neighbours LIBRARIES analysis_support LABELS native threads SOURCES
  test_neighbours.c)

if(PITH_BUILD_IO)
  pith_add_test(test_report LIBRARIES analysis_support pith_io LABELS native SOURCES
    test_cancel.c test_report.c)
  if(NOT CMAKE_CROSSCOMPILING)
    add_executable(sample_reports sample_reports.c)
    pith_target(sample_reports)
    target_link_libraries(sample_reports PRIVATE pith_io)
    add_test(NAME test_browser
      COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_browser.py $<TARGET_FILE:sample_reports>)
    set_tests_properties(test_browser PROPERTIES SKIP_RETURN_CODE 77 LABELS native)
  endif()
endif()
