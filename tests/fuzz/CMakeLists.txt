add_subdirectory(targets)

# Object files, because a linker would drop targets that nothing names from an archive.
add_executable(unit-fuzz replay_test.cpp $<TARGET_OBJECTS:eu-fuzz>)
edgeutils_link(unit-fuzz USES fuzz testing)
set_target_properties(unit-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
add_dependencies(unit-tests unit-fuzz)

if(CMAKE_BUILD_TYPE STREQUAL Fuzz)
  add_executable(fuzzer fuzzer.cpp $<TARGET_OBJECTS:eu-fuzz>)
  edgeutils_link(fuzzer USES fuzz)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
