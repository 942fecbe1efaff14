add_library(pith_commands OBJECT
  checkpoint.c columns.c command.c console.c findings.c flags.c help.c job.c json.c machine.c output.c parse.c paths.c
  progress.c ranking.c setup.c signals.c suggest.c threshold.c values.c verdict.c
  commands/bench.c commands/decode.c commands/encode.c commands/eval.c commands/impute.c commands/info.c
  commands/interpolate.c commands/plan.c commands/project.c commands/reconstruct.c
  commands/report.c commands/sample.c commands/score.c commands/train.c)
pith_target(pith_commands)
target_link_libraries(pith_commands PUBLIC pith_process pith::io pith::pith PkgConfig::jansson m)

add_executable(pith_cli main.c)
pith_target(pith_cli)
target_link_libraries(pith_cli PRIVATE pith_commands)
set_target_properties(pith_cli PROPERTIES
  OUTPUT_NAME pith RUNTIME_OUTPUT_DIRECTORY ${pith_BINARY_DIR})

# `cmake --build build --target pith_manual` renews pith.1 and pith.bash after a flag changes.
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(pith_write_manual EXCLUDE_FROM_ALL manual.c)
  pith_target(pith_write_manual)
  target_link_libraries(pith_write_manual PRIVATE pith_commands)
  add_custom_target(pith_manual COMMAND pith_write_manual pith.1 pith.bash
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endif()
