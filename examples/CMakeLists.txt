# Each example is also a test: it passes if it prints what `expected` matches.
function(pith_add_example name source expected)
  add_executable(${name} ${source})
  pith_target(${name})
  target_link_libraries(${name} PRIVATE pith::pith m)
  add_test(NAME example_${name} COMMAND ${name})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

pith_add_example(static_arena static_arena.c "^loss [2-5]\\.. nats a picture\n[.#\n]*#[.#\n]*$")
pith_add_example(online_anomalies online_anomalies.c "^alarm at 8000: pressure [^\n]*\n$")

# The program on the C library's page.
set(page ${pith_SOURCE_DIR}/docs/c-api.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "```c\n([^`]*)```" block "${text}")
file(CONFIGURE OUTPUT c_api.c CONTENT "${CMAKE_MATCH_1}" @ONLY)
pith_add_example(c_api ${CMAKE_CURRENT_BINARY_DIR}/c_api.c
  "epoch 3: loss [0-9.]+\nthe first row's code is [-0-9.]+\n$")
