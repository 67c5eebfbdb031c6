#include "chart/customization.h"
#include "base/json_merge.h"
#include "chart/query_object.h"
#include "chart/type.h"

#define GROUPS_MAX 100
#define VARIES(what) "Superset's versions differ on " what

static enum regrouping
regrouping_of(const struct customizations *c)
{
	const struct chart_type *type = chart_type_of(c->chart->viz_type);

	return type != NULL ? type->regrouping : REGROUP_UNKNOWN;
}

/* A mask replaces the default part by part.  The first format nested the default. */
static const struct json *
mask_part(const struct json *saved, const struct json *mask, const char *part)
{
	const struct json *nested = json_get(saved, "customization");

	if (json_get(mask, part) != NULL)
		return json_get(mask, part);
	return json_get(json_get(nested != NULL ? nested : saved, "defaultDataMask"), part);
}

static const struct json *
value_of(const struct json *saved, const struct json *mask)
{
	return json_get(mask_part(saved, mask, "filterState"), "value");
}

/* Whether it sets anything but `key'.  No query reads custom_form_data. */
static bool
sets_other(const struct json *extra, const char *key)
{
	JSON_FOREACH (part, extra)
		if (chart_is_set(part->value) && !str_is(part->key, "custom_form_data") &&
		    (key == NULL || !str_is(part->key, key)))
			return true;
	return false;
}

static bool
is_name(const struct json *value)
{
	return json_str(value).len > 0;
}

static const char *
set_time(struct str *setting, const char *key, const struct json *value, const struct json *extra)
{
	struct str name = json_str(json_at(value, 0));

	if (json_count(value) != 1 || !json_is_list_of(value, is_name))
		return "its value must be a list of one name";
	if (sets_other(extra, key) ||
	    (json_given(extra, key) != NULL && !str_eq(json_get_str(extra, key), name)))
		return "its extraFormData does not match its value";
	if (setting->len > 0 && !str_eq(*setting, name))
		return "another customization makes a different choice";
	*setting = name;
	return NULL;
}

/* The page passes over a column that has another role in the chart. */
static bool
has_role(const struct customizations *c, struct str name)
{
	static const char *const controls[] = { "x_axis", "series", "entity", "target" };
	const struct json *form = c->chart->params;

	for (size_t i = 0; i < nitems(controls); i++)
		if (str_eq(json_get_str(form, controls[i]), name))
			return true;
	JSON_FOREACH (metric, json_get(form, "metrics")) {
		const struct json *column = json_get(metric->value, "column");

		if (str_eq(json_str(metric->value), name) || str_eq(json_str(column), name) ||
		    str_eq(json_get_str(column, "column_name"), name))
			return true;
	}
	return regrouping_of(c) == REGROUP_PIVOT_COLUMNS &&
	    json_lists(json_get(form, "groupbyColumns"), name);
}

/* Some versions keep a chosen column that the chart is already grouped by, and some drop it. */
static const char *
take_groups(struct customizations *c, const struct json *chosen, bool is_default)
{
	const struct json *before = chart_control_list(c->arena, c->chart->params, "groupby");
	struct json *groups = c->groups != NULL ? c->groups : json_new_array(c->arena);
	bool overlaps = false, is_used = false;

	JSON_FOREACH (item, chosen) {
		struct str name = json_str(item->value);

		if (has_role(c, name))
			continue;
		is_used = true;
		overlaps |= json_lists(before, name);
		if (!json_lists(groups, name))
			json_push(groups, item->value);
	}
	if (json_count(groups) > GROUPS_MAX)
		return "a chart can be grouped by at most 100 columns";
	if ((overlaps || c->repeats_groups) &&
	    (!json_equal(c->arena, groups, before) || regrouping_of(c) == REGROUP_PIVOT_COLUMNS))
		return VARIES("a choice that holds one of the chart's own dimensions");
	c->repeats_groups |= overlaps;
	c->has_unused |= !is_used;
	c->has_own_groups |= is_used && !overlaps && !is_default;
	c->groups = json_count(groups) > 0 ? groups : NULL;
	return NULL;
}

static const char *
group_by(struct customizations *c, const struct json *saved, const struct json *mask)
{
	const struct json *target = json_at(json_get(saved, "targets"), 0);
	const struct json *value = value_of(saved, mask);
	int64_t dataset_id = 0;

	if (sets_other(mask_part(saved, mask, "extraFormData"), NULL))
		return "its extraFormData does not match its value";
	json_to_int_or_text(json_get(target, "datasetId"), &dataset_id);
	if (dataset_id != c->chart->dataset_id || json_is_true(json_get(saved, "removed")) ||
	    regrouping_of(c) == REGROUP_NEVER) {
		c->has_unused = true;
		return NULL;
	}
	if (json_is(value, JSON_STRING))
		return VARIES("a column that is not in a list");
	if (json_count(value) > GROUPS_MAX || !json_is_list_of(value, is_name))
		return "its value must be a list of at most 100 names";
	if (regrouping_of(c) == REGROUP_UNKNOWN)
		return "facetd cannot regroup this type of chart";
	if (chart_is_set(json_get(json_get(saved, "controlValues"), "sortMetric")))
		return "facetd cannot apply its sort metric";
	return take_groups(c, value, json_equal(c->arena, value, value_of(saved, NULL)));
}

/* Unlike a filter, one without a whole scope reaches no chart in some versions. */
static enum reach
reach_of(const struct placement *placement, const struct json *saved)
{
	const struct json *scope = json_get(saved, "scope");

	return json_is(json_get(scope, "excluded"), JSON_ARRAY) ?
	    placement_reach(placement, scope) :
	    REACH_UNKNOWN;
}

/* Only deck_multi has layers. */
static bool
hides_only_layers(const struct customizations *c, const struct json *extra)
{
	return json_get(extra, "visible_deckgl_layers") != NULL &&
	    !sets_other(extra, "visible_deckgl_layers") &&
	    !str_is(c->chart->viz_type, "deck_multi");
}

const char *
customizations_add(struct customizations *c, const struct placement *placement,
    const struct json *saved, const struct json *mask)
{
	const struct json *value = value_of(saved, mask);
	const struct json *extra = mask_part(saved, mask, "extraFormData");
	enum reach reach = reach_of(placement, saved);

	if ((c->is_supported == FEATURE_OFF && mask == NULL) ||
	    (!chart_is_set(value) && !sets_other(extra, NULL)))
		return NULL;
	if (c->is_supported != FEATURE_ON)
		return "Superset 6.1 or later is needed";
	if (json_get(saved, "customization") != NULL)
		return "it is saved in an older format; save it again in Superset";
	if (reach == REACH_MISSES || hides_only_layers(c, extra)) {
		c->has_unused = true;
		return NULL;
	}
	if (reach == REACH_UNKNOWN)
		return "its scope may or may not hold the chart";
	if (json_has_text(saved, "filterType", "chart_customization_timegrain"))
		return set_time(&c->time_grain, "time_grain_sqla", value, extra);
	if (json_has_text(saved, "filterType", "chart_customization_timecolumn"))
		return set_time(&c->time_column, "granularity_sqla", value, extra);
	if (json_has_text(saved, "filterType", "chart_customization_dynamic_groupby"))
		return group_by(c, saved, mask);
	return "facetd cannot apply this kind of customization";
}

bool
customizations_regroup(const struct customizations *c)
{
	return c->groups != NULL && !c->repeats_groups;
}

struct json *
customizations_apply(const struct customizations *c, struct arena *arena, struct json *form)
{
	struct json *copy;

	if (!customizations_regroup(c) && c->time_grain.len == 0 && c->time_column.len == 0)
		return form;
	copy = json_copy(arena, form);
	if (customizations_regroup(c))
		json_put(copy,
		    regrouping_of(c) == REGROUP_PIVOT_COLUMNS ? "groupbyColumns" : "groupby",
		    c->groups);
	if (c->time_grain.len > 0)
		json_put_str(copy, "time_grain_sqla", c->time_grain);
	if (c->time_column.len == 0)
		return copy;

	/* Superset infers a missing range as it loads the chart, so from the saved time column. */
	if (json_get(form, "time_range") == NULL)
		json_put(copy, "time_range", json_get(chart_base_query(arena, form), "time_range"));
	json_put_str(copy, "granularity_sqla", c->time_column);
	return copy;
}
