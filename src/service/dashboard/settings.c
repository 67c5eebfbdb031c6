#include "service/dashboard/settings.h"
#include "base/json_merge.h"
#include "dashboard/json_spec.h"
#include "service/dashboard/filters.h"

/* A browser's timer overflows past this many seconds, and then fires without a pause. */
#define REFRESH_MAX 2147483

#define OVERRIDES_MAX 200

/* clang-format off */

/* Superset's own save refuses a dashboard with any other key, or with another type. */
static const struct arg setting_fields[] = {
	{ SPEC("chart_configuration", ARG_OBJECT) },
	{ SPEC(CUSTOMIZATIONS, ARG_LIST), .item = &(const struct arg){ SPEC(NULL, ARG_OBJECT) } },
	{ SPEC("color_namespace", ARG_STRING) },
	{ SPEC("color_scheme", ARG_STRING) },
	{ SPEC("color_scheme_domain", ARG_LIST), .item = &spec_text },
	{ SPEC("cross_filters_enabled", ARG_BOOLEAN) },
	{ SPEC("default_filters", ARG_STRING) },
	{ SPEC("expanded_slices", ARG_OBJECT) },
	{ SPEC("filter_bar_orientation", ARG_STRING),
	  .choices = WORDS("VERTICAL", "HORIZONTAL") },
	{ SPEC("filter_scopes", ARG_OBJECT) },
	{ SPEC("global_chart_configuration", ARG_OBJECT) },
	{ SPEC("label_colors", ARG_OBJECT) },
	{ SPEC("map_label_colors", ARG_OBJECT) },
	{ SPEC(FILTERS, ARG_LIST), .item = &(const struct arg){ SPEC(NULL, ARG_OBJECT) } },
	{ "refresh_frequency", ARG_INTEGER, ARG_STRICT | ARG_RANGE(0, REFRESH_MAX) },
	{ SPEC("shared_label_colors", ARG_LIST), .item = &spec_text },
	{ SPEC("stagger_refresh", ARG_BOOLEAN) },
	{ "stagger_time", ARG_INTEGER, .flags = ARG_STRICT | ARG_HAS_MIN },
	{ SPEC("timed_refresh_immune_slices", ARG_LIST), .item = &spec_integer },
	{ NULL },
};

/* clang-format on */

/* Each check takes the merged value of one member of a map, and returns an error or NULL. */
typedef const char *member_fn(struct arena *, struct json_member *, const struct json *layout);

static const char *
check_color(
    struct arena *arena UNUSED, struct json_member *member, const struct json *layout UNUSED)
{
	return json_is(member->value, JSON_STRING) ? NULL : "a colour is text, such as #1FA8C9";
}

static const char *
check_switch(
    struct arena *arena UNUSED, struct json_member *member, const struct json *layout UNUSED)
{
	return json_is(member->value, JSON_BOOL) ? NULL : "each value is true or false";
}

static const char *
check_box_scopes(struct arena *arena, struct json_member *member, const struct json *layout UNUSED)
{
	static const struct arg fields[] = {
		{ SPEC_NEEDED("scope", ARG_LIST), .item = &spec_text },
		{ SPEC_NEEDED("immune", ARG_LIST), .item = &spec_integer },
		{ NULL },
	};
	bool fits = json_is(member->value, JSON_OBJECT);

	JSON_FOREACH (column, member->value)
		fits = fits && spec_check(arena, fields, column->value) == NULL;
	return fits ? NULL : "each value maps columns to {scope, immune}";
}

static const char *
complete_cross_filters(struct arena *arena, struct json_member *member, const struct json *layout)
{
	const struct json *given = json_get(member->value, "crossFilters");
	struct json *chart = json_merged_object(arena, member->value, NULL);
	struct json *cross = json_merged_object(arena, given, NULL);
	const struct json *scope = json_get(cross, "scope");
	int64_t id = 0;

	if (!json_is(given, JSON_OBJECT))
		return "each value is {crossFilters: {scope}}";
	str_to_int(member->key, &id);
	json_put_int(chart, "id", id);
	json_put(chart, "crossFilters", cross);
	member->value = chart;
	if (json_is_nothing(scope) || json_is_text(scope, "global")) {
		json_put_cstr(cross, "scope", "global");
		return NULL;
	}
	return spec_complete_scope(cross, layout);
}

static const struct map {
	const char *key;
	bool is_by_chart;
	member_fn *complete;
} maps[] = {
	{ "chart_configuration", true, complete_cross_filters },
	{ "expanded_slices", true, check_switch },
	{ "filter_scopes", true, check_box_scopes },
	{ "label_colors", false, check_color },
	{ "map_label_colors", false, check_color },
};

static bool
refuse(struct dashboard_edit *e, const char *key, const char *error)
{
	return edit_refuse(e, "InvalidRequest", "In json_metadata_overrides%s%s, %s.",
	    key != NULL ? "." : "", key != NULL ? key : "", error);
}

/* Only the members that were sent are judged; the others stay as they are saved. */
static bool
complete_map(struct dashboard_edit *e, const struct map *map, const struct settings_change *change,
    struct json *merged)
{
	struct arena *arena = json_arena(merged);
	const struct json *patch = json_get(change->overrides, map->key);
	struct json *all;

	if (json_is_nothing(patch))
		return true;
	all = json_copy(arena, json_get(merged, map->key));
	if (json_count(patch) == 0 && json_count(all) > 0)
		return refuse(e, map->key, "{} would change nothing; null removes them all");
	JSON_FOREACH (member, all) {
		const char *error;
		int64_t id;

		if (json_find(patch, member->key) == NULL)
			continue;
		if (map->is_by_chart && !str_to_int(member->key, &id))
			return refuse(e, map->key, "each key is a chart's ID");
		if ((error = map->complete(arena, member, change->layout)) != NULL)
			return refuse(e, map->key, error);
		json_set(all, member->key, member->value);
	}
	json_put(merged, map->key, all);
	return true;
}

static bool
complete_global_scope(
    struct dashboard_edit *e, const struct settings_change *change, struct json *merged)
{
	static const char key[] = "global_chart_configuration";
	struct json *global = json_merged_object(json_arena(merged), json_get(merged, key), NULL);
	const char *error;

	if (json_is_nothing(json_get(change->overrides, key)))
		return true;
	if ((error = spec_complete_scope(global, change->layout)) != NULL)
		return refuse(e, key, error);
	json_put(merged, key, global);
	return true;
}

static bool
is_map_by_chart(const struct json *map)
{
	int64_t id;

	JSON_FOREACH (member, map)
		if (!str_to_int(member->key, &id))
			return false;
	return json_is(map, JSON_OBJECT);
}

static bool
check_overrides(struct dashboard_edit *e, const struct json *overrides)
{
	struct arena *arena = e->call->arena;
	const struct json *defaults = json_get(overrides, "default_filters");
	const char *error =
	    spec_check_keys(arena, setting_fields, overrides, dashboard_settings(e->dashboard));

	if (json_get(overrides, "positions") != NULL)
		return edit_refuse(e, "InvalidRequest", "Send the layout as position_json.");
	if (error == NULL)
		error = spec_check(arena, setting_fields, json_merged(arena, NULL, overrides));
	if (error != NULL)
		return refuse(e, NULL, error);
	if (!json_is_nothing(defaults) &&
	    !is_map_by_chart(json_read(arena, json_str(defaults), NULL)))
		return refuse(e, "default_filters", "the text is a JSON object by chart ID");
	if (json_get(overrides, CUSTOMIZATIONS) != NULL &&
	    e->call->user->release->has_customizations != FEATURE_ON)
		return refuse(e, CUSTOMIZATIONS, "Superset 6.1 or later is needed");
	return true;
}

const char *
settings_check_key_count(struct arena *arena, const struct json *overrides)
{
	if (json_count(overrides) > OVERRIDES_MAX)
		return arena_printf(arena, "send at most %d keys", OVERRIDES_MAX);
	return NULL;
}

const struct json *
settings_merge(struct dashboard_edit *e, const struct settings_change *change)
{
	const struct dashboard *d = e->dashboard;
	struct json *merged;
	bool fits = edit_check_settings(e) && check_overrides(e, change->overrides);

	merged = json_merged_object(e->call->arena, dashboard_settings(d), change->overrides);
	for (size_t i = 0; fits && i < nitems(maps); i++)
		fits = complete_map(e, &maps[i], change, merged);
	return fits && complete_global_scope(e, change, merged) &&
		filters_merge(e, change, merged) ?
	    merged :
	    NULL;
}

bool
settings_check_scopes(
    struct dashboard_edit *e, const struct json *settings, const struct settings_change *change)
{
	const struct json *lost = json_at(
	    controls_lost_roots(e->call->arena, settings, change->saved_layout, change->layout), 0);

	return lost == NULL ||
	    edit_refuse(e, "InvalidDashboardLayout",
		"The layout leaves out \"%s\", which is in the scope of %s."
		" Keep it, or change that scope in the same call.",
		json_get_cstr(lost, "root"), json_get_cstr(lost, "path"));
}
