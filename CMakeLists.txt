cmake_minimum_required(VERSION 3.21)
file(STRINGS include/pith/base.h version_line REGEX "define PITH_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(pith VERSION ${version} LANGUAGES C
  DESCRIPTION "Train and diagnose variational auto-encoders on a CPU")

include(CMakeDependentOption)
set(PITH_OS posix CACHE STRING "The platform layer: posix, or none for no threads, files or clock")
cmake_dependent_option(PITH_THREADS "Use more than one core" ON "NOT PITH_OS STREQUAL none" OFF)
option(PITH_JSON "Save and load models, and keep notes; needs Jansson" ON)
cmake_dependent_option(PITH_FILES "Save and load models by path, not only in memory" ON
  "PITH_JSON;NOT PITH_OS STREQUAL none" OFF)
cmake_dependent_option(PITH_BUILD_IO "Build pith_io: data readers, writers and the report" ON
  PITH_FILES OFF)
cmake_dependent_option(PITH_BUILD_CLI "Build the pith command" ${PROJECT_IS_TOP_LEVEL}
  PITH_BUILD_IO OFF)
cmake_dependent_option(PITH_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL}
  "PITH_FILES;PITH_THREADS" OFF)
option(PITH_BUILD_BENCH "Build the benchmarks" OFF)
option(PITH_BUILD_FUZZ "Build the libFuzzer targets; needs Clang" OFF)
option(PITH_BUILD_PYTHON "Build the Python package's native part" OFF)
option(PITH_INSTALL "Add pith's files to what cmake --install installs" ${PROJECT_IS_TOP_LEVEL})
option(PITH_WERROR "Treat warnings as errors" OFF)
set(PITH_SANITIZE "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/PithTarget.cmake)
find_package(PkgConfig REQUIRED)

add_subdirectory(src/os)

# Each library is an object target, to which its folders add their sources and dependencies.
pith_add_library(pith ALIAS pith)
add_subdirectory(src)
add_subdirectory(arch)

# These have no loop over a batch's values, so their size matters more than their speed.
get_target_property(cold pith_objects SOURCES)
list(FILTER cold INCLUDE REGEX "/src/(config/|file/|plan/|graph/(builder|context|draft|lower)|\
model/(assemble|blueprint|kinds|model|parameters|plan|scaling|schema|thread_contexts)|\
schema/(categories|classes|codebook|create|match|numbers|roles|schema|types|.*defaults)|\
train/(fine_tune|fit|held_out|history|screening)|kernels/(dispatch|measure)|\
infer/(anneal|encoder_gap|gaps|impute|refine|threshold))")
set_property(SOURCE ${cold} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)

# Unwind tables would be a tenth of the core, and C has no exceptions. Debuggers use what -g adds.
target_compile_options(pith_objects PRIVATE $<$<CONFIG:Release>:-fno-asynchronous-unwind-tables>)

pith_add_library(pith_analysis ALIAS analysis USES pith)
add_subdirectory(src/analysis)

if(PITH_BUILD_IO)
  pith_add_library(pith_io ALIAS io USES pith_analysis)
  add_subdirectory(src/io)
  add_subdirectory(src/report)
endif()

if(PITH_BUILD_CLI)
  add_subdirectory(src/cli)
endif()

if(PITH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()

if(PITH_BUILD_BENCH)
  add_subdirectory(bench)
endif()

if(PITH_BUILD_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

if(PITH_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(PITH_INSTALL AND NOT PITH_BUILD_PYTHON)
  include(cmake/PithInstall.cmake)
endif()
