#include <inttypes.h>

#include "base/json_merge.h"
#include "dashboard/json_spec.h"
#include "filter/mask.h"
#include "service/dashboard/filter_definition.h"
#include "service/dashboard/filter_trial.h"
#include "timerange/time_range.h"

#define FILTER_PREFIX "NATIVE_FILTER-"
#define DIVIDER_PREFIX "NATIVE_FILTER_DIVIDER-"
#define NO_DEFAULT "{\"extraFormData\":{},\"filterState\":{},\"ownState\":{}}"

/* clang-format off */

static const struct arg target_fields[] = {
	{ SPEC("datasetId", ARG_INTEGER) },
	{ SPEC("column", ARG_OBJECT),
	  .fields = (const struct arg[]){ { SPEC_NEEDED("name", ARG_STRING) }, { NULL } } },
	{ NULL },
};

static const struct arg control_fields[] = {
	{ SPEC_OR_NULL("multiSelect", ARG_BOOLEAN) },
	{ SPEC_OR_NULL("enableEmptyFilter", ARG_BOOLEAN) },
	{ SPEC_OR_NULL("defaultToFirstItem", ARG_BOOLEAN) },
	{ SPEC_OR_NULL("inverseSelection", ARG_BOOLEAN) },
	{ SPEC_OR_NULL("searchAllOptions", ARG_BOOLEAN) },
	{ SPEC_OR_NULL("sortAscending", ARG_BOOLEAN) },
	{ SPEC_OR_NULL("creatable", ARG_BOOLEAN) },
	{ SPEC_OR_NULL("enableSingleValue", ARG_SCALAR) },
	{ NULL },
};

static const struct arg mask_fields[] = {
	{ SPEC_OR_NULL("filterState", ARG_OBJECT) },
	{ SPEC_OR_NULL("extraFormData", ARG_OBJECT) },
	{ SPEC_OR_NULL("ownState", ARG_OBJECT) },
	{ SPEC_OR_NULL("id", ARG_STRING) },
	{ NULL },
};

static const struct arg condition_fields[] = {
	{ SPEC_NEEDED("expressionType", ARG_STRING), .choices = WORDS("SIMPLE", "SQL") },
	{ SPEC_NEEDED("clause", ARG_STRING), .choices = WORDS("WHERE", "HAVING") },
	{ SPEC_OR_NULL("subject", ARG_STRING) },
	{ SPEC_OR_NULL("operator", ARG_STRING),
	  .choices = WORDS("==", "!=", ">", "<", ">=", "<=", "LIKE", "ILIKE", "NOT LIKE", "IN", "NOT IN",
			  "IS NULL", "IS NOT NULL", "IS TRUE", "IS FALSE", "TEMPORAL_RANGE") },
	{ SPEC_OR_NULL("sqlExpression", ARG_STRING) },
	{ NULL },
};

static const struct arg fields[] = {
	{ SPEC_NEEDED("id", ARG_STRING) },
	{ SPEC("type", ARG_STRING) },
	{ SPEC("name", ARG_STRING) },
	{ SPEC("title", ARG_STRING) },
	{ SPEC_OR_NULL("description", ARG_STRING) },
	{ SPEC("filterType", ARG_STRING) },
	{ "targets", ARG_LIST, ARG_STRICT | ARG_UP_TO(16),
	  .item = &(const struct arg){ SPEC(NULL, ARG_OBJECT), .fields = target_fields } },
	{ SPEC("controlValues", ARG_OBJECT), .fields = control_fields },
	{ SPEC("defaultDataMask", ARG_OBJECT), .fields = mask_fields },
	{ "cascadeParentIds", ARG_LIST, ARG_STRICT | ARG_UP_TO(100), .item = &spec_text },
	{ SPEC("scope", ARG_OBJECT), .fields = spec_scope_fields },
	{ SPEC_OR_NULL("adhoc_filters", ARG_LIST),
	  .item = &(const struct arg){ SPEC(NULL, ARG_OBJECT), .fields = condition_fields } },
	{ SPEC_OR_NULL("time_range", ARG_STRING) },
	{ SPEC_OR_NULL("granularity_sqla", ARG_STRING) },
	{ SPEC_OR_NULL("sortMetric", ARG_STRING) },
	{ SPEC_OR_NULL("requiredFirst", ARG_BOOLEAN) },
	{ SPEC_OR_NULL("time_grains", ARG_LIST), .item = &spec_text },
	{ SPEC_OR_NULL("chartsInScope", ARG_LIST), .item = &spec_integer },
	{ SPEC_OR_NULL("tabsInScope", ARG_LIST), .item = &spec_text },
	{ NULL },
};

/* clang-format on */

static bool
is_changed(const struct filter_definition *d, const char *key)
{
	const struct json *before = json_get(d->saved, key), *after = json_get(d->merged, key);

	return !(json_is_nothing(before) && json_is_nothing(after)) &&
	    !json_equal(d->call->arena, before, after);
}

static bool
is_any_changed(const struct filter_definition *d, const char *const *keys)
{
	while (*keys != NULL && !is_changed(d, *keys))
		keys++;
	return *keys != NULL;
}

static bool
is_source_changed(const struct filter_definition *d)
{
	return is_any_changed(d,
	    WORDS("filterType", "targets", "sortMetric", "adhoc_filters", "time_range",
		"granularity_sqla"));
}

/* get_dashboard_info has names of its own, and no targets for those who may not see them. */
static struct json *
as_saved(const struct filter_definition *d, const struct json *sent)
{
	struct json *patch = json_copy(d->call->arena, sent);
	const struct json *targets = json_get(patch, "targets");

	json_rename(patch, "filter_type", "filterType", json_get);
	if (json_has_text(patch, "filterType", "divider")) {
		json_remove(patch, "filterType");
		json_put_cstr(patch, "type", "DIVIDER");
	}
	if (json_has_text(patch, "type", "DIVIDER") || json_has_text(d->saved, "type", "DIVIDER"))
		json_rename(patch, "name", "title", json_get);
	if (json_is(targets, JSON_ARRAY) && json_count(targets) == 0)
		json_remove(patch, "targets");
	return patch;
}

/* The page tells filters from dividers and from cross-filters by the start of the ID. */
static const char *
check_identity(const struct filter_definition *d, const struct filter *filter)
{
	bool is_divider = filter->kind == FILTER_DIVIDER;

	if (d->saved != NULL && json_get(d->saved, "type") != NULL && is_changed(d, "type"))
		return "its type cannot change";
	if (!is_divider && !json_has_text(d->merged, "type", "NATIVE_FILTER"))
		return "its type must be NATIVE_FILTER or DIVIDER";
	if (d->saved == NULL &&
	    !str_starts(filter->id, is_divider ? DIVIDER_PREFIX : FILTER_PREFIX))
		return "no filter has this ID, and a new one's starts with " FILTER_PREFIX
		       ", or " DIVIDER_PREFIX " for a divider";
	if (is_divider)
		return NULL;
	if (filter->kind == FILTER_UNKNOWN && (d->saved == NULL || is_changed(d, "filterType")))
		return "its filterType must be filter_select, filter_range, filter_time,"
		       " filter_timegrain or filter_timecolumn";
	return json_get_str(d->merged, "name").len == 0 ? "it needs a name" : NULL;
}

static const char *
lacks_column(struct arena *arena, const struct dataset *dataset, struct str name)
{
	return arena_printf(arena, "its dataset has no column \"%.*s\"%s", STR_ARG(name),
	    dataset_suggest(arena, dataset, DATASET_COLUMN, name));
}

static const char *
take_condition(struct json *condition, const struct dataset *dataset)
{
	struct str op = json_get_str(condition, "operator");
	struct str subject = json_get_str(condition, "subject");
	const struct json *value = json_get(condition, "comparator");
	enum operator_takes takes = operator_takes(op);

	if (json_has_text(condition, "expressionType", "SQL"))
		return json_get_str(condition, "sqlExpression").len == 0 ?
		    "a pre-filter in SQL needs a sqlExpression" :
		    NULL;
	if (dataset_column(dataset, subject) == NULL)
		return lacks_column(json_arena(condition), dataset, subject);
	if (op.len == 0 || !json_has_text(condition, "clause", "WHERE") ||
	    (takes != TAKES_NOTHING &&
		(takes == TAKES_LIST ? json_count(value) == 0 : json_is_nothing(value))))
		return "a simple pre-filter needs the clause WHERE, an operator and a comparator";
	return takes == TAKES_RANGE ? time_range_normalize(condition, "comparator") : NULL;
}

static bool
is_saved_condition(const struct filter_definition *d, const struct json *condition)
{
	JSON_FOREACH (saved, json_get(d->saved, "adhoc_filters"))
		if (json_equal(d->call->arena, saved->value, condition))
			return !is_changed(d, "targets");
	return false;
}

static void
add_trial(
    const struct filter_definition *d, const struct filter *filter, const struct json *conditions)
{
	struct call *call = d->call;
	const struct grant *grant = access_dataset(
	    access_load_datasets(call->metadata, &filter->dataset_id, 1), filter->dataset_id);

	if (grant != NULL && filter->column.len > 0)
		*ARENA_PUSH(call->arena, d->edit->trials, d->edit->trial_count) =
		    (struct filter_trial){ filter_label(d->merged), filter->column, grant,
			    .conditions = conditions };
}

static const char *
take_prefilters(
    struct filter_definition *d, const struct filter *filter, const struct dataset *dataset)
{
	struct json *conditions = json_new_array(d->call->arena),
		    *form = json_new_object(d->call->arena);
	struct json *untried = json_put_array(form, "adhoc_filters");

	JSON_FOREACH (item, json_get(d->merged, "adhoc_filters")) {
		struct json *condition = json_copy(d->call->arena, item->value);
		const char *error;

		json_push(conditions, condition);
		if (is_saved_condition(d, condition))
			continue;
		if ((error = take_condition(condition, dataset)) != NULL)
			return error;
		json_push(untried, condition);
	}
	if (json_count(untried) > 0)
		add_trial(d, filter, form);
	if (json_count(conditions) > 0)
		json_put(d->merged, "adhoc_filters", conditions);
	return is_changed(d, "time_range") && json_get(d->merged, "time_range") != NULL ?
	    time_range_normalize(d->merged, "time_range") :
	    NULL;
}

static const char *
check_names(
    const struct filter_definition *d, const struct filter *filter, const struct dataset *dataset)
{
	struct arena *arena = d->call->arena;
	const struct column *column = dataset_column(dataset, filter->column);
	struct str metric = json_str(filter_sort_metric(filter));
	struct str time = json_get_str(d->merged, "granularity_sqla");

	if ((filter->kind == FILTER_SELECT || filter->kind == FILTER_RANGE) && column == NULL)
		return filter->column.len > 0 ? lacks_column(arena, dataset, filter->column) :
						"it needs targets: [{datasetId, column: {name}}]";
	if (filter->kind == FILTER_RANGE && column_generic_type(column) != GENERIC_NUMERIC)
		return "a range filter needs a numeric column";
	if (metric.len > 0 && dataset_metric(dataset, metric) == NULL)
		return arena_printf(arena, "its dataset has no metric \"%.*s\"%s", STR_ARG(metric),
		    dataset_suggest(arena, dataset, DATASET_METRIC, metric));
	if (time.len > 0 && dataset_column(dataset, time) == NULL)
		return lacks_column(arena, dataset, time);
	if (time.len > 0 && is_changed(d, "granularity_sqla") &&
	    !dataset_column(dataset, time)->is_dttm)
		return arena_printf(arena, "\"%.*s\" is not a time column", STR_ARG(time));
	return NULL;
}

/* A dashboard can lend its filters' data to its viewers, so only a reader may choose that data. */
static const char *
take_source(struct filter_definition *d, const struct filter *filter)
{
	struct call *call = d->call;
	struct datasets *datasets = NULL;
	const struct dataset *dataset;
	const char *error;
	int64_t *ids = NULL, id;
	size_t count = 0;

	JSON_FOREACH (target, json_get(d->merged, "targets"))
		if (json_to_int(json_get(target->value, "datasetId"), &id))
			*ARENA_PUSH(call->arena, ids, count) = id;
	if (count > 0 && (datasets = access_load_datasets(call->metadata, ids, count)) == NULL)
		return "its dataset cannot be read";
	for (size_t i = 0; i < count; i++)
		if (access_dataset(datasets, ids[i]) == NULL)
			return arena_printf(call->arena,
			    "it targets dataset %" PRId64
			    ", which was not found among those that this user may read; `search` finds a dataset's ID",
			    ids[i]);
	if ((dataset = datasets_find(datasets, filter->dataset_id)) == NULL)
		return filter->kind == FILTER_TIME || filter->kind == FILTER_UNKNOWN ?
		    NULL :
		    "it needs targets: [{datasetId, column: {name}}]";
	return (error = check_names(d, filter, dataset)) != NULL ?
	    error :
	    take_prefilters(d, filter, dataset);
}

/* A dropdown keeps a time as milliseconds since 1970, and list_filter_values shows ISO 8601. */
static const struct json *
with_stored_times(const struct call *call, const struct json *state)
{
	struct time_context context = time_context_of(call->user);
	struct json *copy = json_copy(call->arena, state), *values = json_put_array(copy, "value");
	struct time_range range;

	JSON_FOREACH (value, json_get(state, "value")) {
		struct str text = str_trim(json_str(value->value), "Z");
		bool is_time = text.len >= strlen("2000-01-01") && text.ptr[4] == '-' &&
		    time_range_read(call->arena, str_printf(call->arena, "%.*s : ", STR_ARG(text)),
			&context, &range) == NULL &&
		    range.has_start;

		json_push(
		    values, is_time ? json_int(call->arena, range.start / 1000) : value->value);
	}
	return json_is(json_get(state, "value"), JSON_ARRAY) ? copy : state;
}

/* "2024" is 2024 to a numeric column, and the other way round to a column of text. */
static const struct json *
as_type(struct arena *arena, const struct json *value, enum generic_type type)
{
	const struct json *number;

	if (type == GENERIC_NUMERIC && json_is(value, JSON_STRING) &&
	    json_is(number = json_read(arena, json_str(value), NULL), JSON_NUMBER))
		return number;
	if (type == GENERIC_BOOLEAN &&
	    (json_is_text(value, "true") || json_is_text(value, "false")))
		return json_boolean(json_is_text(value, "true"));
	if (type == GENERIC_STRING && json_is(value, JSON_NUMBER))
		return json_string(arena, json_text(arena, value));
	return value;
}

static const struct json *
with_type(struct arena *arena, const struct json *state, enum generic_type type)
{
	struct json *copy = json_copy(arena, state), *values = json_put_array(copy, "value");

	JSON_FOREACH (value, json_get(state, "value"))
		json_push(values, as_type(arena, value->value, type));
	return json_is(json_get(state, "value"), JSON_ARRAY) ? copy : state;
}

static const struct json *
make_mask(const struct filter_definition *d, const struct filter *filter, const struct json *state,
    const char **error)
{
	struct datasets *datasets = access_load_datasets(d->call->metadata, &filter->dataset_id, 1);
	struct filter_node node = { .filter = filter,
		.dataset = datasets_find(datasets, filter->dataset_id) };
	const struct column *column =
	    node.dataset != NULL ? dataset_column(node.dataset, filter->column) : NULL;

	if (filter->kind == FILTER_SELECT && column != NULL &&
	    column_stored_type(column) == GENERIC_TEMPORAL)
		state = with_stored_times(d->call, state);
	else if (column != NULL && is_changed(d, "defaultDataMask"))
		state = with_type(d->call->arena, state, column_generic_type(column));
	return mask_of_default(
	    d->call->arena, &node, state, is_changed(d, "defaultDataMask"), error);
}

/* The filter bar shows filterState but charts obey extraFormData, so derive one from the other. */
static const char *
take_default(struct filter_definition *d, const struct filter *filter, bool is_sent)
{
	struct arena *arena = d->call->arena;
	const struct json *given = json_get(d->merged, "defaultDataMask");
	const struct json *state = json_get(given, "filterState"),
			  *value = json_get(state, "value");
	const char *error, *warning;

	if (json_is_nothing(value) || (json_is(value, JSON_ARRAY) && json_count(value) == 0)) {
		json_put(d->merged, "defaultDataMask", json_literal(arena, NO_DEFAULT));
		return is_sent && json_count(json_get(given, "extraFormData")) > 0 ?
		    "a default is given as defaultDataMask.filterState.value" :
		    NULL;
	}
	if (!is_sent && is_any_changed(d, WORDS("targets", "filterType")))
		return "its saved default belongs to the former target; send a new defaultDataMask, or null";
	if (json_is_true(filter_control(filter, "defaultToFirstItem")))
		return "it cannot have both defaultToFirstItem and a default; send defaultDataMask: null";
	if ((given = make_mask(d, filter, state, &error)) == NULL)
		return arena_printf(arena, "its default will not do: %s", error);
	json_put(d->merged, "defaultDataMask", given);
	if (is_sent && (warning = mask_warning(arena, filter, given)) != NULL)
		edit_warn(d->edit, warning);
	return NULL;
}

static bool
is_control_changed(const struct filter_definition *d, const struct filter *filter, const char *name)
{
	return !json_equal(d->call->arena, filter_control(filter, name),
	    json_get(json_get(d->saved, "controlValues"), name));
}

static const char *
complete_filter(struct filter_definition *d, const struct filter *filter, bool sends_default)
{
	const char *error = NULL;

	json_fill(d->merged,
	    "{\"targets\":[{}],\"controlValues\":{},\"defaultDataMask\":" NO_DEFAULT
	    ",\"cascadeParentIds\":[],\"description\":\"\"}");
	if (d->saved == NULL && filter->kind == FILTER_SELECT) {
		struct json *controls =
		    json_copy(d->call->arena, json_get(d->merged, "controlValues"));

		json_fill(controls,
		    "{\"multiSelect\":true,\"enableEmptyFilter\":false,\"defaultToFirstItem\":false,"
		    "\"inverseSelection\":false,\"searchAllOptions\":false}");
		json_put(d->merged, "controlValues", controls);
	}
	if (is_source_changed(d))
		error = take_source(d, filter);
	if (error != NULL || filter->kind == FILTER_UNKNOWN)
		return error;

	/* Without this the page would draw its charts before the first item is chosen. */
	if (json_is_true(filter_control(filter, "defaultToFirstItem")))
		json_put_bool(d->merged, "requiredFirst", true);
	else if (is_control_changed(d, filter, "defaultToFirstItem"))
		json_remove(d->merged, "requiredFirst");
	if (is_any_changed(d, WORDS("defaultDataMask", "filterType", "targets", "controlValues")))
		error = take_default(d, filter, sends_default);
	return error;
}

static const char *
complete(struct filter_definition *d, bool sends_default)
{
	bool has_new_scope = is_changed(d, "scope");
	const char *error = NULL;
	struct filter filter;

	json_fill(d->merged,
	    d->is_customization ? "{\"type\":\"CHART_CUSTOMIZATION\"}" :
				  "{\"type\":\"NATIVE_FILTER\"}");
	filter_read(&filter, d->merged);
	if (!d->is_customization)
		error = check_identity(d, &filter);
	else if (d->saved == NULL)
		error = "a chart customization can be added only in Superset";
	if (error == NULL && (has_new_scope || json_get(d->merged, "scope") == NULL))
		error = spec_complete_scope(d->merged, d->layout);

	/* The page works these out again, but its first queries would go by the old ones. */
	if (has_new_scope) {
		json_remove(d->merged, "chartsInScope");
		json_remove(d->merged, "tabsInScope");
	} else if (error == NULL && is_any_changed(d, WORDS("chartsInScope", "tabsInScope"))) {
		error = "chartsInScope and tabsInScope follow from its scope, so change that";
	}
	if (error != NULL || str_ends(json_get_str(d->merged, "type"), "DIVIDER"))
		return error;
	return complete_filter(d, &filter, sends_default);
}

const char *
definition_revise(struct filter_definition *d, const struct json *sent)
{
	struct arena *arena = d->call->arena;
	const struct json *patch = as_saved(d, sent), *mask = json_get(patch, "defaultDataMask");
	const char *error = spec_check_keys(arena, fields, patch, d->saved);

	d->merged = json_merged_object(arena, d->saved, patch);
	if (!json_is_nothing(mask))
		json_put(d->merged, "defaultDataMask", mask);

	/* What is sent back as it was read is not judged, however it came to be saved. */
	if (error != NULL || json_equal(arena, d->merged, d->saved))
		return error;
	error = spec_check(arena, fields, d->merged);
	return error != NULL ? error : complete(d, mask != NULL);
}

int64_t
definition_dataset_needed(struct filter_definition *d, const struct json *sent)
{
	struct filter filter;

	d->merged = json_merged_object(d->call->arena, d->saved, as_saved(d, sent));
	if (!is_source_changed(d) && !is_any_changed(d, WORDS("defaultDataMask", "controlValues")))
		return 0;
	filter_read(&filter, d->merged);
	return filter.dataset_id;
}
