target_sources(pith_io_objects PRIVATE
  buffer.c dataset.c labels.c mnist.c notes.c open.c request.c source.c stream.c
  array.c idx.c npy.c
  cell.c number.c
  csv_columns.c csv_delimiter.c csv_layout.c csv_profile.c csv_records.c csv_rows.c csv_table.c
  jpeg.c picture.c picture_folder.c png.c resize.c
  write.c write_csv.c write_png.c)

pkg_check_modules(formats REQUIRED IMPORTED_TARGET GLOBAL zlib libpng libjpeg libexif)
target_link_libraries(pith_io_objects PUBLIC PkgConfig::formats PkgConfig::jansson m)
