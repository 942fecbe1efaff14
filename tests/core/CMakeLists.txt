pith_add_test(test_kernels LIBRARIES pith SOURCES
  support.c guarded.c
  test_elementwise.c test_layout.c test_losses.c test_noise.c test_planner.c test_products.c)
