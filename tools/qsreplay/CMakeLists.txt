edgeutils_tool(qsreplay USES time process document report LIBS lmdb nats simdjson sodium)
