edgeutils_library(document USES base io LIBS fyaml tomlplusplus)
target_compile_definitions(eu-document PRIVATE TOML_HEADER_ONLY=0 TOML_SHARED_LIB=1)
