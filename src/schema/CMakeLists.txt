target_sources(pith_objects PRIVATE
  autoregressive_defaults.c classes.c create.c match.c names.c roles.c schema.c
  data.c outliers.c pixels.c scales.c screen.c tails.c
  categories.c codebook.c levels.c numbers.c types.c
  copies.c split.c
  defaults.c image_defaults.c table_defaults.c)
