#include "service/registry.h"
#include "base/spelling.h"
#include "service/call.h"

/* clang-format off */

/* Every built-in tool, in the order of tools/list.  X(name) stands for `tool_name' in src/tools. */
#define TOOLS(X) \
	X(get_dashboard_info) \
	X(resolve_dashboard_filters) \
	X(list_filter_values) \
	X(apply_dashboard_filters) \
	/* Finding and describing. */ \
	X(search) \
	X(list_dashboards) \
	X(list_charts) \
	X(list_datasets) \
	X(get_chart_info) \
	X(get_dataset_info) \
	X(get_dashboard_layout) \
	X(get_dashboard_datasets) \
	X(find_users) \
	X(list_roles) \
	X(list_tags) \
	X(get_schema) \
	X(get_instance_info) \
	/* Databases. */ \
	X(list_databases) \
	X(get_database_info) \
	X(list_tables) \
	X(describe_table) \
	/* Numbers. */ \
	X(get_dashboard_data) \
	X(get_chart_data) \
	X(get_chart_preview) \
	X(get_chart_sql) \
	X(query_dataset) \
	X(execute_sql) \
	/* Saved queries and SQL Lab. */ \
	X(list_saved_queries) \
	X(get_saved_query_info) \
	X(save_sql_query) \
	X(open_sql_lab_with_context) \
	/* Changing charts. */ \
	X(generate_chart) \
	X(update_chart) \
	X(update_chart_preview) \
	X(generate_explore_link) \
	X(get_chart_type_schema) \
	/* Changing dashboards. */ \
	X(duplicate_dashboard) \
	X(generate_dashboard) \
	X(update_dashboard) \
	X(manage_native_filters) \
	X(add_chart_to_existing_dashboard) \
	X(remove_chart_from_dashboard) \
	X(manage_dashboard_owners) \
	X(manage_dashboard_roles) \
	X(manage_dashboard_certification) \
	X(manage_dashboard_layout) \
	X(manage_dashboard_markdown) \
	/* Changing metrics and columns. */ \
	X(create_dataset_metric) \
	X(update_dataset_metric) \
	X(delete_dataset_metric) \
	X(create_dataset_column) \
	X(update_dataset_column) \
	X(delete_dataset_column) \
	/* Making datasets. */ \
	X(create_virtual_dataset) \
	X(create_dataset) \
	X(update_dataset) \
	/* Deleting. */ \
	X(delete_dashboard) \
	X(delete_chart) \
	X(restore_dashboard) \
	X(restore_chart) \
	X(delete_dataset) \
	X(restore_dataset) \
	/* History. */ \
	X(list_changes) \
	X(undo_change) \
	/* About the server. */ \
	X(health_check) \
	X(search_tools) \
	X(call_tool)

#define DECLARE(name) extern const struct tool tool_##name;
#define ADDRESS(name) &tool_##name,

TOOLS(DECLARE)
static const struct tool *const tools[] = { TOOLS(ADDRESS) };

/* clang-format on */

const struct tool *
tool_registry_next(const struct tool_options *options, size_t *position)
{
	while (*position < nitems(tools)) {
		const struct tool *tool = tools[(*position)++];

		if (str_index(str_from(tool->name), options->disabled) < 0 &&
		    !(options->read_only && tool->writes != WRITES_NOTHING))
			return tool;
	}
	return NULL;
}

const struct tool *
tool_registry_find(const struct tool_options *options, struct str name)
{
	const struct tool *tool;

	for (size_t position = 0; (tool = tool_registry_next(options, &position)) != NULL;)
		if (str_is(name, tool->name))
			break;
	return tool;
}

bool
tool_registry_offers(const struct call *call, const char *name)
{
	const struct tool *tool = tool_registry_find(call->service->options, str_from(name));

	return tool != NULL && call_may_use(call, tool);
}

/* Without both gateways, a client could not reach a tool that is left out. */
bool
tool_registry_is_unlisted(const struct tool_options *options, const struct tool *tool)
{
	if (options->search)
		return !tool->is_always_listed;
	return tool->is_unlisted && tool_registry_find(options, STR("search_tools")) != NULL &&
	    tool_registry_find(options, STR("call_tool")) != NULL;
}

const char *
tool_registry_nearest(struct str typed)
{
	const char *nearest = NULL;
	size_t least = SPELLING_FAR;

	for (size_t i = 0; i < nitems(tools); i++) {
		size_t distance = spelling_distance(typed, tools[i]->name);

		if (distance < least) {
			least = distance;
			nearest = tools[i]->name;
		}
	}
	return nearest;
}
