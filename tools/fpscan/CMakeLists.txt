edgeutils_tool(fpscan USES cli http rules packet process sketch report time)
