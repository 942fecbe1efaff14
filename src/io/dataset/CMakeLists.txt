target_sources(pith_io_objects PRIVATE dataset.c labels.c request.c)
