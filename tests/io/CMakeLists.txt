pith_add_test(test_io
  SOURCES support.c test_arrays.c test_categories.c test_csv.c test_for_model.c test_images.c test_layout.c test_npz.c test_numbers.c
          test_stream.c test_write.c
  LIBRARIES pith_io PkgConfig::minizip)
pith_add_test(test_io_data SOURCES support.c test_real_data.c LIBRARIES pith_io LABELS data)
