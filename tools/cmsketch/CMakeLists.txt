edgeutils_tool(cmsketch USES http process report rules sketch LIBS re2 pthread)
