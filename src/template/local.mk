libfacet_a_SOURCES += \
	src/template/options.h \
	src/template/template.c src/template/template.h \
	src/template/workers.c src/template/workers.h

# The assembler includes it, which the compiler's list of dependencies does not show.
EXTRA_DIST += src/template/worker.py
src/template/workers.$(OBJEXT): src/template/worker.py
libfacet_a_SOURCES += src/template/renders.c src/template/renders.h
