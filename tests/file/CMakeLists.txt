pith_add_test(test_formats LIBRARIES core_test_support pith_io
  SOURCES edit.c test_later_files.c test_released_files.c test_schema_file.c test_structs.c)
