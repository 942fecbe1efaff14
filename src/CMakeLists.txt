target_sources(pith_objects PRIVATE
  base/version.c
  kernels/backward.c kernels/dispatch.c kernels/gemm.c kernels/measure.c kernels/panels.c
  kernels/public.c
  plan/planner.c
  threads/cores.c threads/team.c)

pkg_check_modules(sleef REQUIRED IMPORTED_TARGET GLOBAL sleef)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
target_link_libraries(pith_objects PUBLIC PkgConfig::sleef PkgConfig::jansson pthreadpool m)
