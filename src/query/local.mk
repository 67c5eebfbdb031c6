libfacet_a_SOURCES += \
	src/query/build.c src/query/build.h \
	src/query/caller_form.c src/query/caller_form.h \
	src/query/cell_table.c src/query/cell_table.h \
	src/query/conditions.c src/query/conditions.h \
	src/query/dialect.h \
	src/query/fields.c src/query/fields.h \
	src/query/filters.c src/query/filters.h \
	src/query/object.c src/query/object.h \
	src/query/operand.c src/query/operand.h \
	src/query/period.c src/query/period.h \
	src/query/pivot.c src/query/pivot.h \
	src/query/plan.h \
	src/query/render.c src/query/render.h \
	src/query/rls_rewrite.c src/query/rls_rewrite.h \
	src/query/sql.c src/query/sql.h \
	src/query/table_refs.h
