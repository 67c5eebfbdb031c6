#include "superset/model/filter.h"
#include "superset/model/dataset.h"

static const char *const type_names[] = {
	[FILTER_SELECT] = "filter_select",
	[FILTER_RANGE] = "filter_range",
	[FILTER_TIME] = "filter_time",
	[FILTER_TIME_GRAIN] = "filter_timegrain",
	[FILTER_TIME_COLUMN] = "filter_timecolumn",
};

static enum filter_kind
kind_of(const struct json *saved)
{
	if (json_has_text(saved, "type", "DIVIDER"))
		return FILTER_DIVIDER;
	for (size_t kind = FILTER_SELECT; kind < nitems(type_names); kind++)
		if (json_has_text(saved, "filterType", type_names[kind]))
			return (enum filter_kind)kind;
	return FILTER_UNKNOWN;
}

/* Semantic views are numbered apart, so their ID would name some unrelated dataset. */
static int64_t
dataset_of(const struct json *target)
{
	const struct json *type = json_get(target, "datasourceType");
	int64_t id;

	if (!json_is_nothing(type) && !json_is_text(type, "table"))
		return 0;
	if (!json_is_nothing(json_get(target, "semantic_selection_version")))
		return 0;
	return json_to_int(json_get(target, "datasetId"), &id) && id > 0 ? id : 0;
}

void
filter_read(struct filter *filter, const struct json *saved)
{
	const struct json *target = json_at(json_get(saved, "targets"), 0);

	filter->saved = saved;
	filter->id = json_get_str(saved, "id");
	filter->kind = kind_of(saved);
	filter->parent_ids = json_get(saved, "cascadeParentIds");
	filter->dataset_id = dataset_of(target);
	filter->column = json_get_str(json_get(target, "column"), "name");
}

const struct json *
filter_control(const struct filter *filter, const char *name)
{
	return json_get(json_get(filter->saved, "controlValues"), name);
}

bool
filter_is_required(const struct filter *filter)
{
	return json_is_true(filter_control(filter, "enableEmptyFilter"));
}

bool
filter_is_inverse(const struct filter *filter)
{
	return json_is_true(filter_control(filter, "inverseSelection"));
}

bool
filter_is_single(const struct filter *filter)
{
	return json_is_false(filter_control(filter, "multiSelect"));
}

static bool
is_blank(const struct json *name)
{
	return json_is_nothing(name) || json_is_text(name, "");
}

bool
filter_value_selects(const struct filter *filter, const struct json *value)
{
	if (filter->kind == FILTER_TIME)
		return !is_blank(value) && !json_is_text(value, "No filter");
	if (filter->kind == FILTER_RANGE && json_is_list_of(value, json_is_nothing))
		return false;
	return json_is(value, JSON_ARRAY) ? json_count(value) > 0 : !json_is_nothing(value);
}

const struct json *
filter_default(const struct filter *filter)
{
	const struct json *value =
	    json_get(json_get(json_get(filter->saved, "defaultDataMask"), "filterState"), "value");

	return filter_value_selects(filter, value) ? value : NULL;
}

struct str
filter_label(const struct json *saved)
{
	struct str name = json_get_str(saved, "name");

	return name.len > 0 ? name : json_get_str(saved, "id");
}

const struct json *
filter_sort_metric(const struct filter *filter)
{
	const struct json *name = json_get(filter->saved, "sortMetric");

	if (is_blank(name))
		name = filter_control(filter, "sortMetric");
	return is_blank(name) ? NULL : name;
}

struct json *
filter_describe(struct arena *arena, const struct filter *filter, bool with_targets)
{
	const struct json *targets = json_get(filter->saved, "targets");
	bool divider = filter->kind == FILTER_DIVIDER;
	struct json *out = json_new_object(arena);

	json_put_str(out, "id", filter->id);
	json_put_str(out, "name", json_get_str(filter->saved, divider ? "title" : "name"));
	json_put_str(out, "filter_type",
	    divider ? STR("divider") : json_get_str(filter->saved, "filterType"));
	json_put(out, "targets",
	    with_targets && json_is(targets, JSON_ARRAY) ? targets : json_new_array(arena));
	return out;
}

struct json *
filter_dropdown_request(struct arena *arena, int64_t dashboard_id, const struct filter *filter,
    const struct json *query)
{
	struct json *form = json_new_object(arena);

	json_put_cstr(form, "type", "NATIVE_FILTER");
	json_put_cstr(form, "viz_type", "filter_select");
	json_put_int(form, "dashboardId", dashboard_id);
	json_put_str(form, "native_filter_id", filter->id);
	return dataset_data_request(filter->dataset_id, form, query);
}
