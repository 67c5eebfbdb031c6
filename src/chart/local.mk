libfacet_a_SOURCES += \
	src/chart/config.c src/chart/config.h \
	src/chart/control.c src/chart/control.h \
	src/chart/customization.c src/chart/customization.h \
	src/chart/counted_shift.c src/chart/counted_shift.h \
	src/chart/drawing.c src/chart/drawing.h \
	src/chart/extra_form_data.c src/chart/extra_form_data.h \
	src/chart/extra_form_report.c src/chart/extra_form_report.h \
	src/chart/form.c src/chart/form.h \
	src/chart/form_filters.c \
	src/chart/form_patch.c \
	src/chart/form_styles.c \
	src/chart/form_rebind.c \
	src/chart/legacy_query.c src/chart/legacy_query.h \
	src/chart/query_builder.c src/chart/query_builder.h \
	src/chart/query_object.c src/chart/query_object.h \
	src/chart/query_steps.c src/chart/query_steps.h \
	src/chart/ref.c src/chart/ref.h \
	src/chart/revisions.c src/chart/revisions.h \
	src/chart/saved_query.c src/chart/saved_query.h \
	src/chart/settings.c src/chart/settings.h \
	src/chart/type.c src/chart/type.h src/chart/type_list.h \
	src/chart/types/big_number.c \
	src/chart/types/box_plot.c \
	src/chart/types/bubble_v2.c \
	src/chart/types/bullet.c \
	src/chart/types/cartodiagram.c \
	src/chart/types/country_map.c \
	src/chart/types/funnel.c \
	src/chart/types/gantt.c \
	src/chart/types/gauge.c \
	src/chart/types/graph.c \
	src/chart/types/handlebars.c \
	src/chart/types/heatmap_v2.c \
	src/chart/types/histogram.c \
	src/chart/types/legacy_groups.c \
	src/chart/types/legacy_series.c \
	src/chart/types/legacy_tiles.c \
	src/chart/types/mixed_timeseries.c \
	src/chart/types/pie.c \
	src/chart/types/pivot_table.c \
	src/chart/types/pop_kpi.c \
	src/chart/types/radar.c \
	src/chart/types/sankey_v2.c \
	src/chart/types/sunburst.c \
	src/chart/types/table.c \
	src/chart/types/tree.c \
	src/chart/types/treemap_v2.c \
	src/chart/types/waterfall.c \
	src/chart/types/word_cloud.c \
	src/chart/types/world_map.c \
	src/chart/types/xy.c
