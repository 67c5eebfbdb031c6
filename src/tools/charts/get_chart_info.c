#include "chart/extra_form_data.h"
#include "chart/query_object.h"
#include "dashboard/placements.h"
#include "filter/predicates.h"
#include "query/caller_form.h"
#include "service/chart/fields.h"
#include "service/chart/lookup.h"
#include "service/lists.h"
#include "template/template.h"
#include "timerange/time_range.h"

/* The state of one call.  Each step returns false once `failure' is set. */
struct chart_info_request {
	struct call *call;
	struct str identifier;
	struct chart_view view;
	const struct explore_state *state;
	const struct dashboard *dashboard;
	const struct dashboard *through; /* `dashboard', or one that shows a guest the chart */
	const struct grant *grant; /* on the chart's dataset, if conditions are to be judged */
	struct reply failure;
};

static const char *
check_request(struct arena *arena UNUSED, const struct json *request)
{
	bool cached = args_text(request, "form_data_key").len > 0;
	bool linked = args_text(request, "permalink_key").len > 0;

	if (cached && linked)
		return "send form_data_key or permalink_key, not both";
	if (!cached && !linked && args_text(request, "identifier").len == 0)
		return "send identifier, form_data_key or permalink_key";
	return NULL;
}

/* clang-format off */

static const struct arg request_fields[] = {
	{ "identifier", ARG_IDENTIFIER, ARG_NULLABLE | ARG_SUBJECT | ARG_STRICT, .aliases = WORDS("id", "chart_id"),
	  .description = "ID or UUID." },
	{ "form_data_key", ARG_STRING, ARG_NULLABLE | ARG_EXPLORE_KEY, .description = "Unsaved Explore state." },
	{ "permalink_key", ARG_STRING, ARG_NULLABLE | ARG_EXPLORE_LINK_KEY,
	  .description = "Or an Explore permalink's key or URL." },
	{ "dashboard_id", ARG_INTEGER, ARG_NULLABLE | ARG_DASHBOARD | ARG_OR_URL,
	  .description = "Adds this dashboard's default filters." },
	{ "extra_form_data", ARG_OBJECT, .flags = ARG_NULLABLE },
	LISTS_SELECT_ARG,
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

static bool
fail(struct chart_info_request *info, const char *type, const char *message)
{
	return reply_stop(info->call, &info->failure, reply_chart_error(info->call, type, message));
}

static bool
find_state(struct chart_info_request *info)
{
	if (info->view.permalink_key.len > 0)
		info->state =
		    explore_find_permalink(info->call->metadata, info->view.permalink_key);
	else if (info->view.form_data_key.len == 0)
		return true;
	else if ((info->failure =
			 chart_lookup_state(info->call, info->view.form_data_key, &info->state))
		     .is_error)
		return false;
	info->view.user = info->call->user;
	return info->state != NULL ||
	    fail(info, "not_found",
		"The key is unknown or has expired. Ask the user for a new link.");
}

static bool
find_dashboard(struct chart_info_request *info, const struct json *given)
{
	int64_t id;

	if (!json_to_int(given, &id))
		return true;
	info->dashboard = dashboard_find_by_id(info->call->metadata, id);
	if (info->dashboard == NULL)
		return fail(info, "not_found", "The dashboard was not found.");
	info->through = info->dashboard;
	return info->dashboard->settings_error == NULL ||
	    fail(info, "InternalError", info->dashboard->settings_error);
}

/*
 * A hidden chart gets the same message as a missing one.  A state alone is described even if the
 * chart that it began as is gone or hidden.
 */
static bool
find_chart(struct chart_info_request *info)
{
	struct arena *arena = info->call->arena;
	bool is_named = info->state == NULL || info->identifier.len > 0;
	struct saved_chart *chart = chart_lookup(info->call->metadata,
	    is_named ? info->identifier : json_scalar_text(json_int(arena, info->state->chart_id)),
	    &info->through);

	if (chart == NULL && info->dashboard != NULL)
		return fail(info, "not_found",
		    reply_advise_on_name(arena, "The chart was not found on that dashboard.",
			info->identifier, REPLY_SEND_KEY));
	if (chart == NULL && (is_named || info->call->metadata->error.code != ERROR_NONE))
		return fail(info, "not_found",
		    reply_advise_on_name(
			arena, "The chart was not found.", info->identifier, REPLY_SEND_KEY));
	if (chart == NULL)
		chart = ARENA_NEW(arena, struct saved_chart);
	if (!is_named)
		info->through = info->dashboard;
	if (info->state != NULL && !chart_take_state(chart, info->state))
		return fail(info, "not_found", CHART_OTHER_STATE);
	info->view.chart = chart;
	return true;
}

static bool
refuse(struct chart_info_request *info, const char *type, const char *error)
{
	return fail(info, type, arena_printf(info->call->arena, "%s.", error));
}

static bool
load_dataset(struct chart_info_request *info)
{
	struct call *call = info->call;
	int64_t id = info->view.chart->dataset_id;
	const struct datasets *datasets;

	if (info->dashboard == NULL && json_count(info->view.extra_form_data) == 0)
		return true;
	if ((datasets = chart_load_dataset(
		 call, info->view.chart, info->dashboard, info->view.extra_form_data)) == NULL)
		return reply_stop_on_metadata(call, &info->failure);
	info->grant = access_chart(datasets, info->through, id);
	return true;
}

/* The caller's conditions are called active only if get_chart_data would apply them. */
static bool
check_conditions(struct chart_info_request *info)
{
	struct arena *arena = info->call->arena;
	const struct json *params = info->view.chart->params, *queries = NULL;
	const struct json **form = &info->view.extra_form_data;
	const char *error = caller_form(arena, *form, form), *unbuilt;
	struct extra_form_data extra;
	struct json *query;

	if (error != NULL || json_count(*form) == 0)
		return error == NULL || refuse(info, "ValidationError", error);
	if (info->grant == NULL)
		return refuse(info, "DatasetNotAccessible",
		    "extra_form_data needs the chart's dataset, which is gone or closed to this user");
	extra = extra_form_new(arena, info->grant);
	if ((error = extra_form_add_form(&extra, *form)) == NULL)
		error = extra_form_apply(
		    &extra, chart_base_query(arena, params), json_get(params, "x_axis"), &query);
	if (error == NULL && extra.added.time_grain.len > 0 && params != NULL)
		queries = chart_queries_in(arena, params,
		    &(struct page_view){ .time_grain = extra.added.time_grain }, &unbuilt);
	if (queries != NULL && !extra_form_takes_grain(extra.dataset, json_at(queries, 0)))
		error = EXTRA_FORM_NO_GRAIN;
	return error == NULL || refuse(info, "ValidationError", error);
}

/* A chart passes over a filter on a column that it lacks, and a range if it has no time column. */
static bool
takes_default(const struct chart_info_request *info, const struct filter *filter)
{
	struct arena *arena = info->call->arena;
	struct extra_form_data extra;

	if (info->grant == NULL)
		return true;
	extra = extra_form_new(arena, info->grant);
	if (template_has_markup(extra.dataset->sql))
		return true;
	if (filter->kind == FILTER_TIME)
		return extra_form_takes_range(
		    extra.dataset, chart_base_query(arena, info->view.chart->params));
	return filter->column.len == 0 || extra_form_takes_filter(&extra, filter->column);
}

/* A range is two predicates, and its value holds both ends. */
static const struct json *
default_operator(struct arena *arena, const struct filter *filter, const struct json *predicates)
{
	if (filter->kind == FILTER_TIME)
		return json_string(arena, STR("TIME_RANGE"));
	if (json_count(predicates) == 1)
		return json_get(json_at(predicates, 0), "op");
	if (filter->kind == FILTER_SELECT)
		return json_string(arena, filter_is_inverse(filter) ? STR("NOT IN") : STR("IN"));
	return filter->kind == FILTER_RANGE ? json_string(arena, STR("BETWEEN")) : NULL;
}

/* As on the page, the saved value counts, with or without the predicates made from it. */
static const struct json *
describe_default(const struct chart_info_request *info, const struct filter *filter)
{
	struct arena *arena = info->call->arena;
	const struct json *mask = json_get(filter->saved, "defaultDataMask");
	const struct json *value = json_get(json_get(mask, "filterState"), "value");
	const struct json *predicates = json_get(json_get(mask, "extraFormData"), "filters");
	bool awaits_first =
	    value == NULL && json_is_true(filter_control(filter, "defaultToFirstItem"));
	bool applies = chart_is_set(value) && !json_is_text(value, TIME_RANGE_OPEN) &&
	    !(filter->kind == FILTER_RANGE && range_is_open(value)) && takes_default(info, filter);
	const char *status = applies ? "applied" : "not_applied";
	struct json *out = filter_describe(arena, filter, false);

	json_remove(out, "targets");
	json_put_str(out, "column", filter->column);
	json_put(out, "operator", applies ? default_operator(arena, filter, predicates) : NULL);
	json_put(out, "value", applies ? value : NULL);
	json_put_cstr(out, "status",
	    awaits_first ? "not_applied_uses_default_to_first_item_prequery" : status);
	return out;
}

static bool
add_dashboard_filters(struct chart_info_request *info)
{
	struct json *list = json_new_array(info->call->arena);
	struct metadata *m = info->call->metadata;
	struct placements placements;
	struct placement placement;

	if (info->dashboard == NULL)
		return true;
	placements = placements_of(m->arena, dashboard_read_layout(m, info->dashboard->id));
	if (m->error.code != ERROR_NONE)
		return reply_stop_on_metadata(info->call, &info->failure);
	placement = placements_find(&placements, info->view.chart->id);
	for (size_t i = 0; i < info->dashboard->filter_count; i++) {
		const struct filter *filter = &info->dashboard->filters[i];

		if (filter->kind != FILTER_DIVIDER &&
		    placement_reach(&placement, json_get(filter->saved, "scope")) == REACH_HOLDS)
			json_push(list, describe_default(info, filter));
	}
	info->view.dashboard_filters = list;
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct chart_info_request info = {
		.call = call,
		.identifier = args_text(request, "identifier"),
		.view = { .arena = call->arena,
		    .user = call->user,
		    .chart = ARENA_NEW(call->arena, struct saved_chart),
		    .selected = json_get(request, "select_columns"),
		    .form_data_key = args_text(request, "form_data_key"),
		    .permalink_key = args_text(request, "permalink_key"),
		    .extra_form_data = json_get(request, "extra_form_data") },
	};
	struct reply checked =
	    reply_check_names(call, request, "select_columns", chart_view_names(&info.view));

	if (checked.is_error)
		return checked;
	if (!find_state(&info) || !find_dashboard(&info, json_get(request, "dashboard_id")) ||
	    !find_chart(&info) || !load_dataset(&info) || !check_conditions(&info) ||
	    !add_dashboard_filters(&info))
		return info.failure;
	info.view.on_screen = chart_filters_on_screen(call, info.view.chart->id);
	return reply_ok(chart_view_fields(&info.view));
}

const struct tool tool_get_chart_info = {
	.name = "get_chart_info",
	.title = "Describe a chart",
	.description = "A chart's type, dataset and filters, without its data. Name form_data in"
		       " select_columns for all its settings.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.method = "read",
	.class_name = "Chart",
	.state_use = STATE_SELECTIONS,
	.serves_guests = true,
	.run = run,
};
