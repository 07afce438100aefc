edgeutils_tool(fpscan USES cli http rules packet sketch report time)
