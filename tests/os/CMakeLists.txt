pith_add_test(test_os LIBRARIES pith::pith LABELS native
  SOURCES folder.c test_quota.c test_replace_file.c)
