# What the boards share: Debian's cross compiler over the sysroot that toolchains/sysroot unpacks.
set(CMAKE_SYSTEM_NAME Linux)
get_filename_component(CMAKE_SYSROOT ${CMAKE_CURRENT_LIST_DIR}/../build-sysroots/${board} ABSOLUTE)
if(NOT EXISTS ${CMAKE_SYSROOT}/.pith-sysroot)
  message(FATAL_ERROR "There is no sysroot yet. Run: toolchains/sysroot ${board}")
endif()
if(NOT CMAKE_C_COMPILER)
  set(CMAKE_C_COMPILER ${triplet}-gcc)
endif()
set(CMAKE_C_COMPILER_TARGET ${triplet}) # for -DCMAKE_C_COMPILER=clang
set(CMAKE_CXX_COMPILER ${triplet}-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR ${emulator} -L ${CMAKE_SYSROOT})

# The cross compiler brings a C library of its own, which may be newer than the board's, so the
# sysroot's goes first.
set(usr "${CMAKE_SYSROOT}/usr")
set(CMAKE_C_FLAGS_INIT
  "${cpu_flags} -isystem \"${usr}/include/${triplet}\" -isystem \"${usr}/include\"")
set(CMAKE_CXX_FLAGS_INIT ${cpu_flags})
set(link_flags "")
foreach(folder "${usr}/lib/${triplet}" "${CMAKE_SYSROOT}/lib/${triplet}")
  string(APPEND link_flags " -B\"${folder}\" -L\"${folder}\" -Wl,-rpath-link,\"${folder}\"")
endforeach()
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "${link_flags}")
endforeach()

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} "${usr}/lib/${triplet}/pkgconfig:${usr}/share/pkgconfig")
set(ENV{PKG_CONFIG_PATH} "")
