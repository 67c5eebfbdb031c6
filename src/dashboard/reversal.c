#include "dashboard/reversal.h"
#include "base/json_merge.h"
#include "base/scalar_set.h"
#include "base/yield.h"
#include "dashboard/layout_walk.h"
#include "superset/model/controls.h"

static const char *const derived_keys[] = { "chartsInScope", "tabsInScope" };

/* A copy in which no member has any of the keys. */
static struct json *
members_without(
    struct arena *arena, const struct json *container, const char *const *keys, size_t count)
{
	struct json *copy =
	    json_is(container, JSON_ARRAY) ? json_new_array(arena) : json_new_object(arena);

	JSON_FOREACH (member, container) {
		struct json *bare =
		    json_is(member->value, JSON_OBJECT) ? json_copy(arena, member->value) : NULL;

		yield_point();
		for (size_t i = 0; bare != NULL && i < count; i++)
			json_remove(bare, keys[i]);
		json_add(copy, member->key, bare != NULL ? bare : member->value);
	}
	return copy;
}

const struct json *
reversal_bare_layout(struct arena *arena, const struct json *layout)
{
	return members_without(arena, layout, WORDS("parents"), 1);
}

struct json_reversal
reversal_of_layout(struct arena *arena, const struct json *before, const struct json *after,
    const struct json *now)
{
	return json_reverse(arena, "position_json", reversal_bare_layout(arena, before),
	    reversal_bare_layout(arena, after), reversal_bare_layout(arena, now), JSON_MAX_DEPTH);
}

static const struct json *
bare_settings(struct arena *arena, const struct json *settings)
{
	struct json *copy = json_copy(arena, settings);

	if (json_is(json_get(copy, FILTERS), JSON_ARRAY))
		json_put(copy, FILTERS,
		    members_without(
			arena, json_get(copy, FILTERS), derived_keys, nitems(derived_keys)));
	return copy;
}

struct json_reversal
reversal_of_settings(struct arena *arena, const struct json *before, const struct json *after,
    const struct json *now)
{
	struct json_reversal reversal =
	    json_reverse(arena, "json_metadata", bare_settings(arena, before),
		bare_settings(arena, after), bare_settings(arena, now), JSON_MAX_DEPTH);
	const struct json *present = controls_by_id(arena, json_get(now, FILTERS));
	struct json *settings, *filters;

	if (!json_is(json_get(reversal.value, FILTERS), JSON_ARRAY))
		return reversal;
	settings = json_copy(arena, reversal.value);
	filters = json_copy(arena, json_get(settings, FILTERS));
	JSON_FOREACH (filter, filters) {
		struct str id = json_get_str(filter->value, "id");
		const struct json *saved = id.len > 0 ? json_find(present, id) : NULL;
		struct json *whole;

		if (saved == NULL ||
		    !json_equal(arena, json_get(saved, "scope"), json_get(filter->value, "scope")))
			continue;
		json_set_at(filters, filter->index, whole = json_copy(arena, filter->value));
		for (size_t i = 0; i < nitems(derived_keys); i++)
			json_put_given(whole, derived_keys[i], json_get(saved, derived_keys[i]));
	}
	json_put(settings, FILTERS, filters);
	return (struct json_reversal){ .value = settings };
}

/* Faults are kept as the keys of an object. */
static void PRINTF_LIKE(2, 3) note(struct json *faults, const char *format, ...)
{
	json_set(faults, str_from(FORMAT_ARGS(json_arena(faults), format)), NULL);
}

static void
note_cascades(struct json *faults, const struct json *settings)
{
	const struct json *filters =
	    controls_by_id(json_arena(faults), json_get(settings, FILTERS));

	JSON_FOREACH (filter, filters) {
		const struct json *parents = json_get(filter->value, "cascadeParentIds");
		struct arena *scratch;

		if (json_count(parents) == 0)
			continue;
		JSON_FOREACH (parent, parents)
			if (json_str(parent->value).len > 0 &&
			    json_find(filters, json_str(parent->value)) == NULL)
				note(faults,
				    "json_metadata." FILTERS
				    "[%.*s].cascadeParentIds: the parent %.*s would be missing",
				    STR_ARG(filter->key), STR_ARG(json_str(parent->value)));
		if (controls_find_cycle(scratch = arena_new_small(), filters, filter->key) != NULL)
			note(faults,
			    "json_metadata." FILTERS
			    "[%.*s].cascadeParentIds: the filter would depend on itself",
			    STR_ARG(filter->key));
		arena_free(scratch);
	}
}

/* Only parts that the layout has `now' count, since the undo is what would take them away. */
static struct json *
faults_of(struct arena *arena, const struct reversal_state *state, bool knows_layout)
{
	struct json *faults = json_new_object(arena);

	note_cascades(faults, state->settings);
	if (state->layout != NULL || knows_layout)
		JSON_FOREACH (lost, controls_missing_roots(arena, state->settings, state->layout))
			note(faults, "json_metadata.%s.scope: it names %s, which would be gone",
			    json_get_cstr(lost->value, "path"), json_get_cstr(lost->value, "root"));
	JSON_FOREACH (
	    id, scalars_except(arena, layout_chart_ids(arena, state->layout), state->chart_ids))
		note(faults, "charts: the layout would show chart %.*s without holding it",
		    STR_ARG(json_scalar_text(id->value)));
	return faults;
}

const char *
reversal_find_fault(struct arena *arena, const struct reversal_state *result,
    const struct reversal_state *now, const struct reversal_state *before)
{
	const struct json *present = faults_of(arena, now, true);
	const struct json *former = faults_of(arena, before, false);

	JSON_FOREACH (fault, faults_of(arena, result, true))
		if (json_find(present, fault->key) == NULL && json_find(former, fault->key) == NULL)
			return fault->key.ptr;
	return NULL;
}
