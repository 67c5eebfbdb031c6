#include <inttypes.h>

#include "base/json_diff.h"
#include "chart/query_object.h"
#include "service/chart/display.h"
#include "service/chart/fields.h"
#include "service/chart/previews.h"
#include "service/chart/result.h"
#include "service/links.h"
#include "service/result_reply.h"

static const char blank_result[] =
    "{\"chart\":null,\"previews\":{},\"capabilities\":null,\"semantics\":null,\"explore_url\":null,"
    "\"chart_type_label\":null,\"embed_code\":null,\"api_endpoints\":{},\"form_data\":null,"
    "\"form_data_key\":null,\"accessibility\":null,\"success\":false,\"error\":null,"
    "\"schema_version\":\"2.0\",\"api_version\":\"v1\"}";

static struct json *
result_new(const struct chart_draft *draft, const char *cache_status)
{
	struct json *result = json_literal(draft->call->arena, blank_result);

	result_put_performance(result, draft->call, cache_status);
	json_put_array(result, "changes");
	json_put(result, "change_id", NULL);
	json_put_bool(result, "dry_run", draft->call->attempt.is_dry_run);
	json_put(result, "warnings", draft->form.warnings);
	return result;
}

struct json *
chart_result_failure(const struct chart_draft *draft, struct json *error)
{
	struct json *result = result_new(draft, "error");

	json_put_array(error, "validation_errors");
	json_put(error, "dataset_context", NULL);
	json_put(error, "query_info", NULL);
	json_put(error, "help_url", NULL);
	json_put(result, "error", error);
	return result;
}

static void
add_labels(struct buf *out, const char *lead, const struct json *items)
{
	const char *separator = out->len > 0 ? lead : "";

	JSON_FOREACH (item, items) {
		buf_printf(out, "%s%.*s", separator, STR_ARG(chart_label(out->arena, item->value)));
		separator = ", ";
	}
}

struct str
chart_result_subject(const struct chart_draft *draft)
{
	struct buf subject = { .arena = draft->call->arena };
	const char *error;

	/* A chart that was only renamed has no trial query. */
	const struct json *query = draft->trial.table.columns != NULL ?
	    chart_trial_query(draft->call->arena, draft->form.data, &error) :
	    NULL;

	add_labels(&subject, "", json_get(query, "metrics"));
	add_labels(&subject, " by ", json_get(query, "columns"));
	return buf_str(&subject);
}

static void
put_capabilities(struct json *result, const struct chart_draft *draft, struct str viz_type)
{
	const struct chart_type *known = chart_type_of(viz_type);
	struct json *capabilities = json_put_object(result, "capabilities");
	struct json *kinds = json_new_array(json_arena(result));

	json_put_bool(capabilities, "supports_interaction", known == NULL || !known->is_static);

	/* These go by how viz_types are named, so that they cover types without a descriptor too.
	 */
	json_put_bool(capabilities, "supports_real_time", str_starts(viz_type, "echarts_"));
	json_put_bool(capabilities, "supports_drill_down", str_contains(viz_type, "table"));
	json_put_bool(capabilities, "supports_export", true);
	json_put(capabilities, "optimal_formats",
	    json_literal(json_arena(result),
		str_contains(viz_type, "table") ? "[\"url\",\"table\"]" :
						  "[\"url\",\"vega_lite\",\"ascii\",\"table\"]"));
	for (size_t i = 0; i < draft->trial.table.width; i++) {
		enum generic_type type = draft->trial.table.columns[i].type;
		struct str kind = type == GENERIC_NUMERIC ? STR("metric") :
		    type == GENERIC_TEMPORAL              ? STR("time_series") :
							    STR("categorical");

		if (!json_lists(kinds, kind))
			json_push_str(kinds, kind);
	}
	json_put(capabilities, "data_types", kinds);
}

static void
describe(struct json *result, const struct chart_draft *draft, const struct saved_chart *chart)
{
	const struct chart_type *type = chart_type_find(chart->viz_type);
	struct str label = type != NULL ? str_from(type->label) : chart->viz_type;
	struct str subject =
	    user_is_restricted(draft->call->user) ? STR_NONE : chart_result_subject(draft);
	const char *summary = arena_printf(json_arena(result), "%.*s: %.*s", STR_ARG(label),
	    STR_ARG(subject.len > 0 ? subject : chart->name));
	struct json *semantics = json_put_object(result, "semantics");

	json_put_str(result, "chart_type_label", label);
	put_capabilities(result, draft, chart->viz_type);
	json_put_str(semantics, "primary_insight", subject.len > 0 ? subject : chart->name);
	json_put_cstr(semantics, "data_story", summary);
	json_put_array(semantics, "recommended_actions");
	json_put_array(semantics, "anomalies");
	json_put_object(semantics, "statistical_summary");
	preview_put_accessibility(result, summary);
}

/* The chart as the change leaves it. */
static const struct saved_chart *
changed_chart(const struct chart_draft *draft, int64_t id)
{
	const struct chart_change *change = &draft->change;
	struct saved_chart *chart = ARENA_NEW(draft->call->arena, struct saved_chart);

	if (change->chart != NULL)
		*chart = *change->chart;
	chart->id = id;
	if (change->name.len > 0)
		chart->name = change->name;
	if (change->form_data == NULL)
		return chart;
	if (chart->dataset_id != change->dataset_id) {
		const struct dataset *dataset = draft->form.dataset;

		chart->dataset_id = dataset->id;
		chart->datasource_type = STR("table");
		chart->datasource_name =
		    str_printf(draft->call->arena, "%.*s%s%.*s", STR_ARG(dataset->schema),
			dataset->schema.len > 0 ? "." : "", STR_ARG(dataset->name));
	}
	chart->viz_type = json_get_str(change->form_data, "viz_type");
	chart->params = change->form_data;
	return chart;
}

static const char *
explore_url(const struct chart_draft *draft, const struct chart_save_result *saving)
{
	const struct call *call = draft->call;

	if (saving->permalink_key.len > 0)
		return link_to_explore_permalink(call->arena, call->user, saving->permalink_key);
	if (saving->form_data_key.len > 0)
		return link_to_explore_state(call->arena, call->user, saving->form_data_key,
		    saving->chart_id, draft->change.dataset_id);
	return saving->chart_id != 0 ? link_to_chart(call->arena, call->user, saving->chart_id) :
				       NULL;
}

static void
put_endpoints(struct json *result, const struct user *user, int64_t id)
{
	const char *base = link_base(user);
	struct json *endpoints = json_put_object(result, "api_endpoints");

	json_put_printf(endpoints, "data", "%s/api/v1/chart/%" PRId64 "/data/", base, id);
	json_put_printf(endpoints, "export", "%s/api/v1/chart/export/?q=!(%" PRId64 ")", base, id);
}

static const struct json *
chart_fields(
    struct call *call, const struct saved_chart *chart, const struct chart_save_result *saving)
{
	struct json *fields = chart_view_fields(&(struct chart_view){ .arena = call->arena,
	    .user = call->user,
	    .chart = chart,
	    .form_data_key = saving->form_data_key,
	    .permalink_key = saving->permalink_key });

	json_put_bool(
	    fields, "is_unsaved_state", saving->form_data_key.len + saving->permalink_key.len > 0);
	return fields;
}

/* Of a preview.  Those of a save come from the write path. */
static void
put_changes(struct json *result, const struct chart_draft *draft)
{
	struct arena *arena = draft->call->arena;
	struct json *changes = json_put_array(result, "changes");

	if (draft->change.name.len > 0)
		json_diff(changes, "slice_name", json_string(arena, draft->change.chart->name),
		    json_string(arena, draft->change.name), 0);
	if (!user_is_restricted(draft->call->user))
		json_diff(changes, "params", json_copy(arena, draft->saved), draft->form.data, 1);
}

struct json *
chart_result(struct chart_draft *draft, const struct chart_save_result *saving, bool with_previews)
{
	struct call *call = draft->call;
	bool is_saved = saving->form_data_key.len == 0 && saving->permalink_key.len == 0;
	const struct saved_chart *chart = saving->chart;
	const char *url = explore_url(draft, saving);
	struct json *result = result_new(draft, "miss");

	if (chart == NULL || call->attempt.is_dry_run)
		chart = changed_chart(draft, saving->chart_id);
	if (chart->id != 0)
		json_put(result, "chart", chart_fields(call, chart, saving));
	if (is_saved && chart->id != 0)
		put_endpoints(result, call->user, chart->id);
	if (with_previews)
		json_put(result, "previews", chart_previews(draft, url));
	describe(result, draft, chart);
	display_put_made(call, saving->chart_id,
	    saving->permalink_key.len > 0 ? saving->permalink_key : saving->form_data_key);
	json_put_cstr(result, "explore_url", url);
	json_put(result, "form_data", user_is_restricted(call->user) ? NULL : chart->params);
	json_put_str(result, "form_data_key", saving->form_data_key);
	if (saving->dashboard_count > 0)
		json_put_int(result, "dashboard_count", saving->dashboard_count);
	if (draft->change.chart != NULL && !is_saved)
		put_changes(result, draft);
	json_put_bool(result, "success", true);
	return result;
}
