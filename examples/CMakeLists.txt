# Each example is also a test: it passes if it prints what `expected` matches.
function(pith_add_example name source expected)
  add_executable(${name} ${source})
  pith_target(${name})
  target_link_libraries(${name} PRIVATE pith::pith m)
  add_test(NAME example_${name} COMMAND ${name})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

pith_add_example(static_arena static_arena.c "^loss [2-5]\\.. nats a picture\n(\\.*#\\.*\n)+$")
pith_add_example(online_anomalies online_anomalies.c "^alarm at 8000: pressure [^\n]*\n$")
