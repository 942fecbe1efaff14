target_sources(pith_io_objects PRIVATE
  array.c idx.c npy.c npz.c)

pkg_check_modules(minizip REQUIRED IMPORTED_TARGET GLOBAL minizip)
target_link_libraries(pith_io_objects PUBLIC PkgConfig::minizip)
