edgeutils_test_program(xdpgen-emit-case SOURCES case.cpp USES xdpgen rulegen)
edgeutils_test_program(xdpgen-emit-run SOURCES run.cpp USES xdp packet cli)
edgeutils_test_program(xdpgen-emit-requests SOURCES requests.cpp USES cli rules)
