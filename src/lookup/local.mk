libfacet_a_SOURCES += \
	src/lookup/conflict.c src/lookup/conflict.h \
	src/lookup/option.c src/lookup/option.h \
	src/lookup/outcome.c src/lookup/outcome.h \
	src/lookup/page.c src/lookup/page.h \
	src/lookup/seek.c src/lookup/seek.h \
	src/lookup/settle.c src/lookup/settle.h \
	src/lookup/settlement.h \
	src/lookup/survey.c src/lookup/survey.h \
	src/lookup/term.c src/lookup/term.h
