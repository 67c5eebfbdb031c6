libfacet_a_SOURCES += \
	src/query/build.c src/query/build.h \
	src/query/caller_form.c src/query/caller_form.h \
	src/query/cell_rows.c src/query/cell_rows.h \
	src/query/cell_table.c src/query/cell_table.h \
	src/query/comparison.c src/query/comparison.h \
	src/query/conditions.c src/query/conditions.h \
	src/query/dialect.h \
	src/query/fields.c src/query/fields.h \
	src/query/filters.c src/query/filters.h \
	src/query/labels.c src/query/labels.h \
	src/query/object.c src/query/object.h \
	src/query/operand.c src/query/operand.h \
	src/query/period.c src/query/period.h \
	src/query/plan.h \
	src/query/post/boxplot.c \
	src/query/post/compare.c \
	src/query/post/contribution.c \
	src/query/post/frame.c src/query/post/frame.h \
	src/query/post/histogram.c \
	src/query/post/names.c \
	src/query/post/operation.h \
	src/query/post/order.c \
	src/query/post/pivot.c \
	src/query/post/resample.c \
	src/query/post/steps.c src/query/post/steps.h \
	src/query/post/window.c \
	src/query/render.c src/query/render.h \
	src/query/rls_rewrite.c src/query/rls_rewrite.h \
	src/query/sql.c src/query/sql.h \
	src/query/stored_time.c src/query/stored_time.h \
	src/query/table_refs.h \
	src/query/time_shift.c src/query/time_shift.h
