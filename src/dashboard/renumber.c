#include "dashboard/scopes.h"

struct renumbering {
	struct arena *arena;
	const struct json *new_ids;
};

static const struct json *
new_id(const struct renumbering *r, const struct json *id)
{
	const struct json *found = json_find(r->new_ids, json_scalar_text(id));

	return found != NULL ? found : id;
}

/* From Superset 6, a scope may name a map's layers, as chart-<ID>-layer-<number>. */
static const struct json *
new_layer(const struct renumbering *r, const struct json *layer)
{
	struct str text = json_str(layer), id, rest;

	if (!str_starts(text, "chart-") ||
	    !str_cut(str_slice(text, strlen("chart-"), text.len), "-", &id, &rest))
		return layer;
	return json_string(r->arena,
	    str_from(arena_printf(r->arena, "chart-%.*s-%.*s",
		STR_ARG(json_scalar_text(new_id(r, json_string(r->arena, id)))), STR_ARG(rest))));
}

static const struct json *
with_new_keys(const struct renumbering *r, const struct json *map)
{
	struct json *copy = json_new_object(r->arena);

	JSON_FOREACH (member, map)
		json_set(copy, json_scalar_text(new_id(r, json_string(r->arena, member->key))),
		    member->value);
	return json_is(map, JSON_OBJECT) ? copy : map;
}

/* The lists of charts at any depth under `value', which is the member `key'. */
static const struct json *
with_new_lists(const struct renumbering *r, struct str key, const struct json *value)
{
	bool lists_charts =
	    str_index(key,
		WORDS("excluded", "immune", "chartsInScope", "timed_refresh_immune_slices")) >= 0;
	struct json *copy;

	if (json_count(value) == 0 || str_is(key, "defaultDataMask"))
		return value;
	copy = json_copy(r->arena, value);
	JSON_FOREACH (member, value) {
		if (json_is(value, JSON_OBJECT))
			json_set(copy, member->key, with_new_lists(r, member->key, member->value));
		else if (lists_charts)
			json_set_at(copy, member->index, new_id(r, member->value));
		else if (str_is(key, "selectedLayers"))
			json_set_at(copy, member->index, new_layer(r, member->value));
		else
			json_set_at(
			    copy, member->index, with_new_lists(r, STR_NONE, member->value));
	}
	return copy;
}

struct json *
scopes_renumber(struct arena *arena, const struct json *settings, const struct json *new_ids)
{
	static const char *const maps[] = { "chart_configuration", "expanded_slices",
		"filter_scopes" };
	const struct renumbering r = { arena, new_ids };
	const struct json *defaults =
	    json_read_object(arena, json_get_str(settings, "default_filters"));
	struct json *copy = json_copy(arena, with_new_lists(&r, STR_NONE, settings));
	struct json *charts = json_copy(arena, json_get(copy, "chart_configuration"));

	JSON_FOREACH (member, json_is(charts, JSON_OBJECT) ? charts : NULL) {
		struct json *chart = json_copy(arena, member->value);

		if (json_get(chart, "id") == NULL)
			continue;
		json_put(chart, "id", new_id(&r, json_get(chart, "id")));
		json_set(charts, member->key, chart);
		json_put(copy, "chart_configuration", charts);
	}
	for (size_t i = 0; i < nitems(maps); i++)
		json_put_given(copy, maps[i], with_new_keys(&r, json_get(copy, maps[i])));
	if (json_count(defaults) > 0)
		json_put_str(
		    copy, "default_filters", json_text(arena, with_new_keys(&r, defaults)));
	return copy;
}
