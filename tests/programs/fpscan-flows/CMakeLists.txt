edgeutils_test_program(fpscan-flows SOURCES flows.cpp USES traffic cli)
