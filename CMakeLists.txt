cmake_minimum_required(VERSION 3.21)
project(pith VERSION 0.1.0 LANGUAGES C)

option(PITH_BUILD_IO "Build pith_io: data readers, writers and the report" ON)
option(PITH_BUILD_CLI "Build the pith command" ON)
option(PITH_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(PITH_BUILD_BENCH "Build the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/PithTarget.cmake)
find_package(PkgConfig REQUIRED)

# Each library is an object target that its folders add sources to.
add_library(pith_objects OBJECT)
pith_target(pith_objects)
add_subdirectory(src)
add_subdirectory(arch)
add_subdirectory(src/analysis)
add_library(pith STATIC)
target_link_libraries(pith PUBLIC pith_objects)
add_library(pith::pith ALIAS pith)

if(PITH_BUILD_IO)
  add_library(pith_io_objects OBJECT)
  pith_target(pith_io_objects)
  add_subdirectory(src/io)
  add_subdirectory(src/report)
  add_library(pith_io STATIC)
  target_link_libraries(pith_io PUBLIC pith_io_objects pith)
  add_library(pith::io ALIAS pith_io)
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
