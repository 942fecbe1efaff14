if(NOT PITH_JSON)
  target_sources(pith_objects PRIVATE without_json.c)
  return()
endif()

target_sources(pith_objects PRIVATE
  codebook_json.c contents.c load.c metadata.c migrate.c notes.c safetensors.c save.c schema_json.c
  settings_json.c state_dict.c)

pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
target_link_libraries(pith_objects PUBLIC PkgConfig::jansson)
target_compile_definitions(pith_objects PRIVATE PITH_HAS_JSON)
