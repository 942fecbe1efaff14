target_sources(pith_io_objects PRIVATE dataset.c)
