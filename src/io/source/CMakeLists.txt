target_sources(pith_io_objects PRIVATE
  buffer.c source.c)
