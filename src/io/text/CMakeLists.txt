target_sources(pith_io_objects PRIVATE cell.c format_number.c number.c records.c)
