# The language, warnings and include paths that every target of the project gets.
function(pith_target target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
  # No contraction: a multiply-add is fused where the code says so, under every compiler.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno
    -Wall -Wextra -Wpedantic -Wshadow -Wvla
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    $<$<BOOL:${PITH_WERROR}>:-Werror>)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${pith_SOURCE_DIR}/include>
    PRIVATE ${pith_SOURCE_DIR}/src)
endfunction()

# Makes NAME_objects and, from it, the static library NAME and the shared one NAME_shared. In a
# build tree pith::ALIAS is the static one, through which tests reach internal functions.
function(pith_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ALIAS;USES" "")
  add_library(${name}_objects OBJECT)
  pith_target(${name}_objects)
  target_link_libraries(${name}_objects PUBLIC pith_os)

  add_library(${name} STATIC $<TARGET_OBJECTS:pith_os>)
  target_link_libraries(${name} PUBLIC $<BUILD_INTERFACE:${name}_objects> ${arg_USES})
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${arg_ALIAS}_static)
  add_library(pith::${arg_ALIAS} ALIAS ${name})
  add_library(pith::${arg_ALIAS}_static ALIAS ${name})

  add_library(${name}_shared SHARED $<TARGET_OBJECTS:pith_os>)
  pith_target(${name}_shared)
  target_link_libraries(${name}_shared PRIVATE ${name}_objects)
  if(arg_USES)
    target_link_libraries(${name}_shared PUBLIC ${arg_USES}_shared)
  endif()
  set_target_properties(${name}_shared PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${arg_ALIAS}
    VERSION ${pith_VERSION} SOVERSION ${pith_VERSION_MAJOR})
  if(NOT PITH_INSTALL)
    set_target_properties(${name}_shared PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  if(NOT PITH_SANITIZE AND NOT PITH_BUILD_FUZZ) # whose run-times only a program links
    target_link_options(${name}_shared PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

if(PITH_SANITIZE)
  add_compile_options(-O1 -fsanitize=${PITH_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PITH_SANITIZE})
endif()
if(PITH_BUILD_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
# A program or library depends only on the libraries that it calls.
add_link_options(LINKER:--as-needed)
