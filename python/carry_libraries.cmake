# Run at install time: copies what the module `built` needs, all but the C library, into pith/lib.
cmake_policy(VERSION 3.21)
file(GET_RUNTIME_DEPENDENCIES MODULES ${built} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|pthread|gcc_s)\\.so")
set(package ${CMAKE_INSTALL_PREFIX}/pith)
cmake_path(GET built FILENAME module)
file(MAKE_DIRECTORY ${package}/lib)

foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  string(REGEX REPLACE "^lib(.*)" "libpith-\\1" private_name ${name})
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
    ${patchelf} --set-soname ${private_name} --output ${package}/lib/${private_name} ${library})
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
    ${patchelf} --replace-needed ${name} ${private_name} ${package}/${module})
endforeach()
