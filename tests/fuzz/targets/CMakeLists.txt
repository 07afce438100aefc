edgeutils_library(fuzz USES bucketctl cmsketch fpscan pipesafe qsreplay regexcost rulecheck xdpgen)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  target_compile_options(eu-fuzz PRIVATE -O0 -U_FORTIFY_SOURCE)
endif()
