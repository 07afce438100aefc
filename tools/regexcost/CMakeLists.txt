edgeutils_tool(regexcost USES document process report rules LIBS pcre2-8 pcre2-32 re2 pthread)
