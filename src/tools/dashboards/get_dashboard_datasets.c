#include <stdlib.h>

#include "service/dashboard/request.h"
#include "service/lists.h"
#include "superset/model/chart.h"

#define MAX_COLUMNS 100
#define MAX_METRICS 50

/* clang-format off */

static const struct arg request_fields[] = {
	{ "identifier", ARG_IDENTIFIER, ARG_REQUIRED | ARG_SUBJECT | ARG_STRICT,
	  .aliases = WORDS("id", "dashboard_id"), .description = "ID, UUID, slug or title." },
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

/* The datasets behind a dashboard's charts. */
struct dataset_uses {
	struct json *ids; /* of those that the user may see, in ascending order */
	struct json *chart_counts; /* by ID */
	int64_t closed;
};

static int
by_source(const void *a, const void *b)
{
	const struct chart *left = a, *right = b;
	int64_t left_id = 0, right_id = 0;

	str_to_int(left->datasource_id, &left_id);
	str_to_int(right->datasource_id, &right_id);
	if (left_id != right_id)
		return left_id < right_id ? -1 : 1;
	return str_is(left->datasource_type, "table") - str_is(right->datasource_type, "table");
}

static struct dataset_uses
find_uses(struct call *call, struct chart *charts, size_t count)
{
	struct dataset_uses uses = { json_new_array(call->arena), json_new_object(call->arena), 0 };

	if (count > 0)
		qsort(charts, count, sizeof(*charts), by_source);
	for (size_t first = 0, next = 0; first < count; first = next) {
		int64_t id = 0;

		while (next < count && by_source(&charts[first], &charts[next]) == 0)
			next++;
		if (charts[first].datasource_id.len == 0)
			continue;
		if (str_is(charts[first].datasource_type, "table"))
			id = dataset_find_id(call->metadata, charts[first].datasource_id);
		if (id == 0) {
			uses.closed++;
			continue;
		}
		json_push(uses.ids, json_int(call->arena, id));
		json_set(uses.chart_counts, charts[first].datasource_id,
		    json_int(call->arena, (int64_t)(next - first)));
	}
	return uses;
}

/* The first items of the list, each with only these members. */
static const struct json *
abridge(struct arena *arena, const struct json *list, size_t most, const char *const *keys)
{
	struct json *kept = json_new_array(arena);

	for (size_t i = 0; i < json_count(list) && i < most; i++) {
		struct json *out = json_push_object(kept);

		for (const char *const *key = keys; *key != NULL; key++)
			json_put(out, *key, json_get(json_at(list, i), *key));
	}
	return kept;
}

static void
describe(struct json *out, const struct json *dataset, const struct json *chart_count)
{
	const struct json *columns = json_get(dataset, "columns");
	const struct json *metrics = json_get(dataset, "metrics");
	struct arena *arena = json_arena(out);
	struct json *database;

	json_put(out, "id", json_get(dataset, "id"));
	json_put(out, "uuid", json_get(dataset, "uuid"));
	json_put_cstr(out, "datasource_type", "table");
	json_put(out, "name", json_get(dataset, "table_name"));
	json_put(out, "table_name", json_get(dataset, "table_name"));
	json_put(out, "schema", json_get(dataset, "schema"));
	json_put(out, "semantic_layer", json_null());
	database = json_put_object(out, "database");
	json_put(database, "id", json_get(dataset, "database_id"));
	json_put(database, "name", json_get(dataset, "database_name"));
	json_put(database, "backend", json_get(dataset, "database_backend"));
	json_put(out, "chart_count", chart_count);
	json_put(out, "columns",
	    abridge(arena, columns, MAX_COLUMNS,
		WORDS("column_name", "verbose_name", "type", "is_dttm")));
	json_put(out, "metrics",
	    abridge(
		arena, metrics, MAX_METRICS, WORDS("metric_name", "verbose_name", "expression")));
	json_put_int(out, "total_column_count", (int64_t)json_count(columns));
	json_put_int(out, "total_metric_count", (int64_t)json_count(metrics));
	json_put_bool(out, "columns_truncated", json_count(columns) > MAX_COLUMNS);
	json_put_bool(out, "metrics_truncated", json_count(metrics) > MAX_METRICS);
}

static bool
is_usable(const struct call *call)
{
	return identity_may(&call->identity, "Dataset", "read");
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct json *out = json_new_object(call->arena), *list;
	struct dashboard_request target;
	struct dashboard *dashboard;
	struct dataset_uses uses;
	const struct json *datasets;
	struct reply refusal;

	if (!is_usable(call))
		return call_deny(call, "read", "Dataset");
	if (!dashboard_request_find(call, request, false, &target, &refusal))
		return refusal;
	if (!dashboard_load_contents(call->metadata, dashboard = target.at.dashboard))
		return reply_metadata_failure(call);
	uses = find_uses(call, dashboard->charts, dashboard->chart_count);
	datasets = lists_read(call, &model_dataset, uses.ids,
	    json_words(call->arena,
		WORDS("id", "uuid", "table_name", "schema", "database_id", "database_name",
		    "database_backend", "columns", "metrics")));
	if (datasets == NULL)
		return reply_metadata_failure(call);

	json_put_int(out, "id", dashboard->id);
	json_put_str(out, "dashboard_title", dashboard->title);
	json_put_str(out, "uuid", dashboard->uuid);
	json_put_int(out, "dataset_count", (int64_t)json_count(datasets));
	json_put_int(out, "inaccessible_dataset_count", uses.closed);
	list = json_put_array(out, "datasets");
	JSON_FOREACH (dataset, datasets)
		describe(json_push_object(list), dataset->value,
		    json_find(uses.chart_counts, json_scalar_text(json_get(dataset->value, "id"))));
	return reply_ok(out);
}

const struct tool tool_get_dashboard_datasets = {
	.name = "get_dashboard_datasets",
	.title = "List a dashboard's datasets",
	.description = "The datasets behind a dashboard's charts, with their columns and metrics."
		       " One that this user may not see is only counted.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "Dashboard",
	.needs_data_model = true,
	.is_unlisted = true,
	.is_usable = is_usable,
	.run = run,
};
