target_sources(pith_analysis_objects PRIVATE
  points.c random.c workspace.c
  code_findings.c findings.c history_findings.c
  contrast.c fidelity.c holes.c resemblance.c trend.c
  accuracy.c affinities.c interpolate.c neighbours.c pca.c repulsion.c tsne.c
  clusters.c correlation.c generate.c mixture.c mixture_fit.c rejection.c
  scores.c)
target_link_libraries(pith_analysis_objects PUBLIC m)
target_compile_options(pith_analysis_objects PRIVATE $<$<CONFIG:Release>:-O2 -ftree-vectorize>)

# The shared core exports only its public calls, so this library gets the threads' code too.
target_sources(pith_analysis_shared PRIVATE ../threads/team.c ${pith_SOURCE_DIR}/arch/cpu.c)
target_include_directories(pith_analysis_shared PRIVATE ${pith_SOURCE_DIR}/arch)
