# The wheel's native part: pith._native, which holds the core, and the libraries that it needs.
if(NOT SKBUILD)
  message(FATAL_ERROR "PITH_BUILD_PYTHON is for pip to set: run `pip install .`")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.SABIModule)
find_program(PITH_PATCHELF patchelf REQUIRED)

Python_add_library(_native MODULE USE_SABI 3.11 WITH_SOABI
  native/arrays.c native/config.c native/infer.c native/module.c native/schema.c
  native/state.c native/tables.c native/train.c)
pith_target(_native)
target_link_libraries(_native PRIVATE pith::analysis)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/lib)
install(TARGETS _native DESTINATION pith)

# Off Debian and Ubuntu, set PITH_LICENCE_<name> to the licence's file.
foreach(name sleef jansson xxhash random123)
  find_file(PITH_LICENCE_${name} copyright PATHS /usr/share/doc/lib${name}-dev
    NO_DEFAULT_PATH REQUIRED)
  file(REAL_PATH ${PITH_LICENCE_${name}} licence)
  install(FILES ${licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${name}.txt)
endforeach()

# A process holds one library of each soname, and PyTorch may bring its own SLEEF, so each carried
# copy gets a name of its own.
install(CODE "set(patchelf [[${PITH_PATCHELF}]])")
install(CODE "set(built [[$<TARGET_FILE:_native>]])")
install(SCRIPT carry_libraries.cmake)
