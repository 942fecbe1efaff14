target_sources(pith_io_objects PRIVATE
  array.c idx.c npy.c)
