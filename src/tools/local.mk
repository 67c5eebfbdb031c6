libfacet_a_SOURCES += \
	src/tools/charts/delete_chart.c \
	src/tools/charts/generate_chart.c \
	src/tools/charts/generate_explore_link.c \
	src/tools/charts/get_chart_data.c \
	src/tools/charts/get_chart_info.c \
	src/tools/charts/get_chart_preview.c \
	src/tools/charts/get_chart_sql.c \
	src/tools/charts/get_chart_type_schema.c \
	src/tools/charts/list_charts.c \
	src/tools/charts/restore_chart.c \
	src/tools/charts/update_chart.c \
	src/tools/charts/update_chart_preview.c \
	src/tools/dashboards/delete_dashboard.c \
	src/tools/dashboards/get_dashboard_datasets.c \
	src/tools/dashboards/get_dashboard_info.c \
	src/tools/dashboards/get_dashboard_layout.c \
	src/tools/dashboards/list_dashboards.c \
	src/tools/dashboards/manage_dashboard_certification.c \
	src/tools/dashboards/manage_dashboard_owners.c \
	src/tools/dashboards/manage_dashboard_roles.c \
	src/tools/dashboards/restore_dashboard.c \
	src/tools/dashboards/update_dashboard.c \
	src/tools/datasets/get_dataset_info.c \
	src/tools/datasets/list_datasets.c \
	src/tools/datasets/query_dataset.c src/tools/datasets/query_dataset.h \
	src/tools/filters/apply_dashboard_filters.c \
	src/tools/filters/list_filter_values.c \
	src/tools/filters/resolve_dashboard_filters.c \
	src/tools/names/find_users.c \
	src/tools/names/list_roles.c \
	src/tools/names/list_tags.c \
	src/tools/server/call_tool.c \
	src/tools/server/get_instance_info.c \
	src/tools/server/get_schema.c \
	src/tools/server/health_check.c \
	src/tools/server/search_tools.c
