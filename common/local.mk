common_sources = \
	common/hash.h \
	common/options.c common/options.h \
	common/range.h \
	common/syscall.h \
	common/text.c common/text.h \
	common/arch/x86_64/branch_loop.h \
	common/arch/x86_64/syscall.S
perf_sources = \
	common/perf/bts.c common/perf/bts.h \
	common/perf/decoding.h \
	common/perf/lbr.c common/perf/lbr.h \
	common/perf/perf.c common/perf/perf.h \
	common/perf/ring.c common/perf/ring.h
