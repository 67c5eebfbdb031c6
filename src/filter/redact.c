#include "filter/redact.h"

static const struct filter *
find_filter(const struct dashboard *dashboard, struct str id)
{
	for (size_t i = 0; i < dashboard->filter_count; i++)
		if (str_eq(dashboard->filters[i].id, id))
			return &dashboard->filters[i];
	return NULL;
}

static bool
is_number_or_null(const struct json *value)
{
	return json_is_nothing_or(value, JSON_NUMBER);
}

static bool
is_text(const struct json *value)
{
	return json_is(value, JSON_STRING);
}

static bool
has_plain_shape(enum filter_kind kind, const struct json *value)
{
	bool is_null = json_is(value, JSON_NULL);

	switch (kind) {
	case FILTER_SELECT:
		return json_is_scalar(value) || json_is_list_of(value, json_is_scalar);
	case FILTER_RANGE:
		return is_null ||
		    (json_count(value) == 2 && json_is_list_of(value, is_number_or_null));
	case FILTER_TIME:
		return is_null || json_is(value, JSON_STRING);
	case FILTER_TIME_GRAIN:
		return is_null || (json_count(value) <= 1 && json_is_list_of(value, is_text));
	default:
		return false;
	}
}

/* Whether the predicates are just what the value implies. */
static bool
value_tells_all(enum filter_kind kind, const struct json *value, const struct json *form_data)
{
	static const char *const select_ops[] = { "IN", "NOT IN", NULL };
	static const char *const range_ops[] = { ">=", "<=", "==", NULL };
	const char *const *ops = kind == FILTER_SELECT ? select_ops : NULL;

	if (kind == FILTER_RANGE)
		ops = range_ops;
	if (json_count(form_data) == 0)
		return json_is(value, JSON_NULL) ||
		    (json_is(value, JSON_ARRAY) && json_count(value) == 0);
	JSON_FOREACH (predicate, json_get(form_data, "filters"))
		if (str_index(json_get_str(predicate->value, "op"), ops) < 0)
			return false;
	return json_count(json_get(form_data, "adhoc_filters")) == 0;
}

/* Returns whether the list now tells all that the mask does. */
static bool
summarise(struct json *list, const struct filter *filter, const struct json *mask)
{
	const struct json *state = json_get(mask, "filterState"), *value = json_get(state, "value");
	const struct json *form_data = json_get(mask, "extraFormData");
	struct json *entry;

	if (filter == NULL || !has_plain_shape(filter->kind, value) ||
	    (form_data != NULL && !json_is(form_data, JSON_OBJECT)) ||
	    json_get(form_data, "granularity_sqla") != NULL)
		return false;
	entry = filter_describe(json_arena(list), filter, false);
	json_remove(entry, "targets");
	json_put(entry, "value", value);
	if (json_is(json_get(state, "label"), JSON_STRING))
		json_put(entry, "label", json_get(state, "label"));
	if (json_is(json_get(state, "excludeFilterValues"), JSON_BOOL))
		json_put(entry, "excludeFilterValues", json_get(state, "excludeFilterValues"));
	json_push(list, entry);
	return value_tells_all(filter->kind, value, form_data);
}

const struct json *
redact_state(struct arena *arena, const struct dashboard *dashboard, const struct json *snapshot)
{
	const struct json *masks = json_get(snapshot, "dataMask");
	const struct json *charts = json_get(snapshot, "chartStates");
	struct json *redacted = json_copy(arena, snapshot), *list;
	bool complete = json_count(charts) == 0 && (masks == NULL || json_is(masks, JSON_OBJECT));

	json_remove(redacted, "dataMask");
	json_remove(redacted, "chartStates");
	json_remove(redacted, "native_filter_values");
	json_remove(redacted, "native_filter_values_incomplete");
	if (masks == NULL && charts == NULL)
		return redacted;

	list = json_put_array(redacted, "native_filter_values");
	if (json_is(masks, JSON_OBJECT))
		JSON_FOREACH (mask, masks)
			complete &= summarise(list, find_filter(dashboard, mask->key), mask->value);
	json_put_bool(redacted, "native_filter_values_incomplete", !complete);
	return redacted;
}
