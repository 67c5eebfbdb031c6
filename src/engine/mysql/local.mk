libfacet_a_SOURCES += \
	src/engine/mysql/cell.c src/engine/mysql/cell.h \
	src/engine/mysql/connection.c src/engine/mysql/connection.h \
	src/engine/mysql/dialect.c src/engine/mysql/dialect.h \
	src/engine/mysql/driver.c \
	src/engine/mysql/inspect.c src/engine/mysql/inspect.h \
	src/engine/mysql/io.c src/engine/mysql/io.h \
	src/engine/mysql/login.c src/engine/mysql/login.h \
	src/engine/mysql/pool.c src/engine/mysql/pool.h \
	src/engine/mysql/statement.c src/engine/mysql/statement.h
