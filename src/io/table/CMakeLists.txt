target_sources(pith_io_objects PRIVATE block.c categories.c columns.c layout.c rows.c table.c)
