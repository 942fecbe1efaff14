target_sources(pith_objects PRIVATE
  points.c random.c workspace.c
  fidelity.c findings.c holes.c trend.c
  accuracy.c affinities.c interpolate.c neighbours.c pca.c repulsion.c tsne.c
  clusters.c correlation.c generate.c mixture.c mixture_fit.c
  scores.c)
