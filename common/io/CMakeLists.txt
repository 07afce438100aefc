edgeutils_library(io USES base LIBS isal zstd)
