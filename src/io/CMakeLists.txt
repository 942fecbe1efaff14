target_sources(pith_io_objects PRIVATE
  format.c label_file.c model_dataset.c open.c stream.c
  write.c write_csv.c write_filled.c write_png.c
  ../schema/names.c ../base/hash.c)
target_compile_definitions(pith_io_objects PRIVATE PITH_HAS_JSON)
add_subdirectory(source)
add_subdirectory(text)
add_subdirectory(dataset)
add_subdirectory(table)
add_subdirectory(array)
add_subdirectory(image)

pkg_check_modules(formats REQUIRED IMPORTED_TARGET GLOBAL zlib libpng libjpeg libexif)
target_link_libraries(pith_io_objects PUBLIC PkgConfig::formats PkgConfig::jansson m)
