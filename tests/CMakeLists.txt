add_custom_target(unit-tests)
add_custom_target(test-programs)

edgeutils_add_subdirectories(support)
edgeutils_add_subdirectories(programs)
edgeutils_add_subdirectories(unit/common)
edgeutils_add_subdirectories(unit/tools)
add_subdirectory(fuzz)
