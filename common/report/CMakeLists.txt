edgeutils_library(report USES io document)
