# The platform layer. It is not exported, so each library holds a copy.
add_library(pith_os OBJECT)
pith_target(pith_os)

if(PITH_OS STREQUAL posix)
  target_sources(pith_os PRIVATE posix/clock.c posix/cpu.c posix/locale.c posix/memory.c)
elseif(PITH_OS STREQUAL none)
  target_sources(pith_os PRIVATE none/system.c)
else()
  message(FATAL_ERROR "PITH_OS is '${PITH_OS}'; it takes posix or none")
endif()

if(PITH_THREADS)
  target_sources(pith_os PRIVATE posix/cores.c posix/proc.c posix/threads.c)
  target_link_libraries(pith_os PUBLIC pthread)
else()
  target_sources(pith_os PRIVATE none/threads.c)
endif()

if(PITH_FILES)
  target_sources(pith_os PRIVATE posix/core_kinds.c
    posix/input.c posix/map_file.c posix/paths.c posix/proc.c posix/replace_file.c)
else()
  target_sources(pith_os PRIVATE none/files.c)
endif()

# Signals and terminals, which are a program's business and no library's.
if(PITH_BUILD_CLI)
  add_library(pith_process STATIC posix/process.c posix/terminal.c)
  pith_target(pith_process)
  target_link_libraries(pith_process PUBLIC pith)
endif()
