target_sources(pith_objects PRIVATE
  base/hash.c base/version.c
  config/config.c config/settings.c config/text.c
  kernels/dense_backward.c kernels/sparse_backward.c
  kernels/dispatch.c kernels/gemm.c kernels/measure.c kernels/panels.c
  kernels/permutation.c kernels/public.c kernels/routes.c
  threads/team.c
  plan/planner.c
  graph/builder.c graph/context.c graph/draft.c graph/lower.c graph/pass.c graph/share.c
  layers/activation.c layers/add.c layers/categories.c layers/concatenate.c layers/convolution.c layers/corruption.c
  layers/dense.c layers/dropout.c layers/labels.c layers/norm.c layers/norm_batch.c
  layers/norm_layer.c layers/penalty.c layers/repeat.c layers/tiles.c
  likelihoods/bernoulli.c likelihoods/categorical.c likelihoods/continuous.c likelihoods/row_loss.c
  latents/deterministic.c latents/flow.c latents/gaussian.c latents/mixture_prior.c
  latents/normal_prior.c
  autoregressive/columns.c autoregressive/pixel_network.c autoregressive/pixels.c
  autoregressive/pixel_slopes.c autoregressive/pixel_sweep.c autoregressive/sweep.c autoregressive/window.c
  imputer/cells.c imputer/heads.c imputer/linear.c imputer/network.c imputer/surprise.c
  model/assemble.c model/best_weights.c model/blueprint.c model/centres.c model/kinds.c model/model.c
  model/parameters.c model/plan.c model/reader.c model/scaling.c model/schema.c model/source.c
  model/thread_contexts.c
  infer/anneal.c infer/chains.c infer/decode.c infer/encoder_gap.c infer/impute.c infer/refine.c
  infer/batches.c infer/evaluate.c infer/gaps.c infer/score.c infer/threshold.c infer/transform.c
  train/adapt.c train/screening.c train/early_stopping.c train/fit.c train/held_out.c train/history.c train/objective.c
  train/clip.c train/fine_tune.c train/step.c train/update.c)
add_subdirectory(schema)
add_subdirectory(file)

pkg_check_modules(sleef REQUIRED IMPORTED_TARGET GLOBAL sleef)
target_link_libraries(pith_objects PUBLIC PkgConfig::sleef m)

# The hot loops are unrolled by hand; -O3 would only make the library a third larger.
target_compile_options(pith_objects PRIVATE $<$<CONFIG:Release>:-O2 -ftree-vectorize>)
