libfacet_a_SOURCES += \
	src/timerange/anchor.c src/timerange/anchor.h \
	src/timerange/calendar.c src/timerange/calendar.h \
	src/timerange/caller.c \
	src/timerange/earlier.c src/timerange/earlier.h \
	src/timerange/functions.c src/timerange/functions.h \
	src/timerange/phrase.c src/timerange/phrase.h \
	src/timerange/span.c src/timerange/span.h \
	src/timerange/time_range.c src/timerange/time_range.h
