libfacet_a_SOURCES += \
	src/engine/mysql/dialect.c src/engine/mysql/dialect.h \
	src/engine/mysql/inspect.c src/engine/mysql/inspect.h \
	src/engine/mysql/statement.c src/engine/mysql/statement.h
