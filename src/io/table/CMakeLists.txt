target_sources(pith_io_objects PRIVATE
  cell.c columns.c delimiter.c layout.c number.c profile.c records.c rows.c stream.c table.c)
