libfacet_a_SOURCES += \
	src/dashboard/arrange.c src/dashboard/arrange.h \
	src/dashboard/chart_index.c src/dashboard/chart_index.h \
	src/dashboard/css.c src/dashboard/css.h \
	src/dashboard/layout.c src/dashboard/layout.h \
	src/dashboard/layout_edit.c src/dashboard/layout_edit.h \
	src/dashboard/reversal.c src/dashboard/reversal.h \
	src/dashboard/layout_walk.c src/dashboard/layout_walk.h \
	src/dashboard/placements.c src/dashboard/placements.h \
	src/dashboard/renumber.c src/dashboard/scopes.c src/dashboard/scopes.h \
	src/dashboard/json_spec.c src/dashboard/json_spec.h
