libfacet_a_SOURCES += \
	src/dashboard/arrange.c src/dashboard/arrange.h \
	src/dashboard/css.c src/dashboard/css.h \
	src/dashboard/layout.c src/dashboard/layout.h \
	src/dashboard/layout_edit.h \
	src/dashboard/layout_walk.h \
	src/dashboard/scopes.h \
	src/dashboard/json_spec.c src/dashboard/json_spec.h
