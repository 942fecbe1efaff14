target_sources(pith_objects PRIVATE
  base/hash.c base/version.c
  config/config.c config/settings.c config/text.c
  kernels/backward.c kernels/dispatch.c kernels/gemm.c kernels/measure.c kernels/panels.c
  kernels/permutation.c kernels/public.c
  schema/copies.c schema/data.c schema/defaults.c schema/image_defaults.c schema/outliers.c
  schema/label_meaning.c schema/pixels.c schema/scales.c schema/split.c schema/table_defaults.c
  threads/team.c
  plan/planner.c
  model/assemble.c model/bernoulli.c model/builder.c model/condition.c model/continuous.c
  model/convolution.c model/corruption.c model/dense.c model/latent.c model/likelihood.c
  model/model.c model/parameters.c model/pass.c model/penalty.c model/reader.c
  model/scaling.c model/source.c
  infer/batches.c infer/evaluate.c infer/gaps.c infer/score.c infer/threshold.c infer/transform.c
  train/adapt.c train/screening.c train/early_stopping.c train/fit.c train/held_out.c train/history.c train/objective.c
  train/step.c)
add_subdirectory(file)

pkg_check_modules(sleef REQUIRED IMPORTED_TARGET GLOBAL sleef)
target_link_libraries(pith_objects PUBLIC PkgConfig::sleef m)

# The hot loops are unrolled by hand; -O3 would only make the library a third larger.
target_compile_options(pith_objects PRIVATE $<$<CONFIG:Release>:-O2 -ftree-vectorize>)
