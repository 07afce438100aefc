edgeutils_tool(rulecheck USES cli document http process report rules LIBS pcre2-8 re2 uriparser)
