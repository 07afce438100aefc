edgeutils_tool(xdpgen USES cli process report rules sketch time xdp LIBS pcre2-8)
edgeutils_bpf(xdpgen sampler/sample.bpf.c)
edgeutils_bpf(xdpgen host/learn.bpf.c)
edgeutils_bpf(xdpgen challenge/challenge.bpf.c)
