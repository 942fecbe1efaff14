# What `cmake --install` installs. Every path in it is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pith)

# What a program has to link beside a static library, as -l flags that hold no path of this machine.
function(pith_link_flags target result)
  get_target_property(items ${target} INTERFACE_LINK_LIBRARIES)
  set(flags "")
  foreach(item IN LISTS items)
    if(TARGET ${item})
      pith_link_flags(${item} more)
      list(APPEND flags ${more})
    elseif(item MATCHES "/lib([^/]+)\\.(so|a)$")
      list(APPEND flags -l${CMAKE_MATCH_1})
    elseif(item MATCHES "^[a-z0-9]+$")
      list(APPEND flags -l${item})
    endif()
  endforeach()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Installs both forms of a library, with its headers and its pkg-config file.
function(pith_install_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION;USES" "HEADERS")
  pith_link_flags(${name}_objects flags)
  target_link_libraries(${name} INTERFACE "$<INSTALL_INTERFACE:${flags}>")
  set_target_properties(${name}_shared PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS ${name} ${name}_shared EXPORT pith
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  list(TRANSFORM arg_HEADERS PREPEND include/pith/)
  install(FILES ${arg_HEADERS} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/pith)

  list(JOIN flags " " private_flags)
  file(RELATIVE_PATH include_from_lib
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${pith_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

pith_install_library(pith DESCRIPTION "${pith_DESCRIPTION}"
  HEADERS base.h config.h pith.h schema.h kernels.h)
pith_install_library(pith_analysis DESCRIPTION "Findings, maps and mixtures for pith" USES pith
  HEADERS analysis.h)
if(PITH_BUILD_IO)
  pith_install_library(pith_io DESCRIPTION "Data readers, writers and the report for pith"
    USES pith_analysis HEADERS io.h report.h)
endif()

install(EXPORT pith NAMESPACE pith:: FILE pithConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(pithConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${pith_BINARY_DIR}/pithConfigVersion.cmake DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

# The command holds the static libraries, so it runs from any prefix.
if(TARGET pith_cli)
  install(TARGETS pith_cli)
  install(FILES src/cli/pith.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES src/cli/pith.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    RENAME pith)
endif()
