libfacet_a_SOURCES += \
	src/pg/connect.c src/pg/connect.h \
	src/pg/listen.c src/pg/listen.h \
	src/pg/login.c src/pg/login.h \
	src/pg/migrate.c src/pg/migrate.h \
	src/pg/pool.c src/pg/pool.h \
	src/pg/rows.c src/pg/rows.h \
	src/pg/session.c src/pg/session.h
