#include "filter/state.h"
#include "timerange/time_range.h"

#define URL_PARAMS_MAX 1000

const char *const state_members[] = { "dataMask", "activeTabs", "anchor", "urlParams",
	"chartStates", NULL };

static bool
is_absent_or(const struct json *value, enum json_kind type)
{
	return value == NULL || json_is(value, type);
}

static bool
is_text_or_null(const struct json *value)
{
	return json_is_nothing_or(value, JSON_STRING);
}

static bool
is_pair_or_null(const struct json *pair)
{
	return json_is_nothing(pair) ||
	    (json_count(pair) == 2 && json_is_list_of(pair, is_text_or_null));
}

static bool
mask_is_valid(const struct filter_graph *graph, struct str id, const struct json *mask)
{
	const struct json *filter_state = json_get(mask, "filterState");
	const struct json *value = json_get(filter_state, "value");

	if (!json_is(mask, JSON_OBJECT))
		return false;
	if (filter_graph_find(graph, id) == NULL)
		return true;
	return is_absent_or(filter_state, JSON_OBJECT) &&
	    is_absent_or(json_get(mask, "extraFormData"), JSON_OBJECT) &&
	    is_absent_or(json_get(mask, "ownState"), JSON_OBJECT) &&
	    (value == NULL || json_is_scalar(value) || json_is_list_of(value, json_is_scalar));
}

/* Superset's page takes its selections from these, in place of a link's own. */
static bool
carries_selections(const struct json *pair)
{
	return json_is_text(json_at(pair, 0), "native_filters") ||
	    json_is_text(json_at(pair, 0), "native_filters_key");
}

/* Without masks, anything that might carry a selection makes the defaults a guess. */
static bool
selects_nothing(const struct json *snapshot)
{
	const struct json *tabs = json_get(snapshot, "activeTabs");

	JSON_FOREACH (member, snapshot)
		if (str_index(member->key, state_members) < 0)
			return false;
	JSON_FOREACH (pair, json_get(snapshot, "urlParams"))
		if (carries_selections(pair->value))
			return false;
	return (json_is_nothing(tabs) || json_is_list_of(tabs, is_text_or_null)) &&
	    is_text_or_null(json_get(snapshot, "anchor")) &&
	    json_is_nothing_or(json_get(snapshot, "chartStates"), JSON_OBJECT);
}

static enum reason
snapshot_failure(const struct filter_graph *graph, const struct json *snapshot, bool on_screen)
{
	const struct json *masks = json_get(snapshot, "dataMask");
	const struct json *url_params = json_get(snapshot, "urlParams");

	if (!is_absent_or(snapshot, JSON_OBJECT) || !json_is_nothing_or(masks, JSON_OBJECT))
		return REASON_STATE_INVALID;
	if (json_is_nothing(masks) && on_screen)
		return REASON_STATE_MISSING;
	if (!(json_is_nothing(url_params) || json_is_list_of(url_params, is_pair_or_null)) ||
	    (json_is_nothing(masks) && !selects_nothing(snapshot)))
		return REASON_STATE_INVALID;
	JSON_FOREACH (mask, masks)
		if (!mask_is_valid(graph, mask->key, mask->value))
			return REASON_STATE_INVALID;
	return REASON_NONE;
}

/* The last of a repeated name wins.  The page keeps two names for itself. */
static const struct json *
url_params_of(struct arena *arena, const struct json *pairs)
{
	struct json *params = json_new_object(arena);

	JSON_FOREACH (pair, pairs) {
		struct str name = json_str(json_at(pair->value, 0));
		const struct json *value = json_at(pair->value, 1);

		if (name.ptr != NULL && !str_has_nul(name) && !json_is_nothing(value) &&
		    !str_is(name, "standalone") && !str_is(name, "edit"))
			json_set(params, name, value);
	}
	return params;
}

struct dashboard_state
state_read(const struct filter_graph *graph, const struct json *snapshot, bool on_screen)
{
	const struct json *pairs = json_get(snapshot, "urlParams");
	struct dashboard_state state = { .failure = snapshot_failure(graph, snapshot, on_screen) };

	if (state.failure == REASON_NONE && json_count(pairs) > URL_PARAMS_MAX)
		state.failure = REASON_STATE_INVALID;
	if (state.failure == REASON_NONE) {
		state.masks = json_get(snapshot, "dataMask");
		state.url_params = url_params_of(graph->arena, pairs);
	}
	return state;
}

static const struct json *
with_range(struct arena *arena, const struct json *mask, struct str range)
{
	struct json *copy = json_copy(arena, mask);
	struct json *filter_state = json_copy(arena, json_get(mask, "filterState"));

	json_put_str(filter_state, "value", range);
	json_put(copy, "filterState", filter_state);
	if (json_get(json_get(mask, "extraFormData"), "time_range") != NULL)
		json_put_str(json_put_object(copy, "extraFormData"), "time_range", range);
	return copy;
}

struct dashboard_state
state_read_typed(const struct filter_graph *graph, const struct json *snapshot, bool on_screen)
{
	struct dashboard_state state = state_read(graph, snapshot, on_screen);
	struct json *masks = NULL;

	for (size_t i = 0; i < graph->count; i++) {
		const struct filter *filter = graph->nodes[i].filter;
		const struct json *mask;
		struct str typed, range;
		const char *error;

		if (filter->kind != FILTER_TIME)
			continue;
		mask = json_find(state.masks, filter->id);
		typed = json_get_str(json_get(mask, "filterState"), "value");
		if ((error = time_range_from_state(graph->arena, typed, &range)) != NULL) {
			state.range_error = error;
		} else if (!str_eq(typed, range)) {
			if (masks == NULL)
				state.masks = masks = json_copy(graph->arena, state.masks);
			json_set(masks, filter->id, with_range(graph->arena, mask, range));
		}
	}
	return state;
}

static bool
has_no_value(const struct json *mask)
{
	const struct json *value = json_get(json_get(mask, "filterState"), "value");

	return json_is_nothing(value) || json_is_list_of(value, json_is_nothing);
}

/* The browser marks a required Select that the user has emptied with the filter 1 = 0. */
static bool
is_explicit_clear(const struct filter *filter, const struct json *mask)
{
	if (filter->kind != FILTER_SELECT || !has_no_value(mask))
		return false;
	JSON_FOREACH (item, json_get(json_get(mask, "extraFormData"), "adhoc_filters"))
		if (json_has_text(item->value, "expressionType", "SQL") &&
		    json_has_text(item->value, "clause", "WHERE") &&
		    json_has_text(item->value, "sqlExpression", PREDICATE_NOTHING))
			return true;
	return false;
}

/* A required filter returns to its default when the mask has lost its value or its predicates. */
static bool
restores_default(const struct filter *filter, const struct json *saved, const struct json *mask)
{
	if (!filter_is_required(filter) || json_count(saved) == 0 ||
	    is_explicit_clear(filter, mask))
		return false;
	return has_no_value(mask) ||
	    (json_count(json_get(mask, "extraFormData")) == 0 &&
		json_count(json_get(saved, "extraFormData")) > 0);
}

struct selection
state_selection(const struct dashboard_state *state, const struct filter *filter)
{
	const struct json *saved = json_get(filter->saved, "defaultDataMask");
	const struct json *mask = json_find(state->masks, filter->id);
	const struct json *with_state, *with_form;
	struct selection selection;

	if (restores_default(filter, saved, mask))
		mask = NULL;
	with_state = json_get(mask, "filterState") != NULL ? mask : saved;
	with_form = json_get(mask, "extraFormData") != NULL ? mask : saved;
	selection = (struct selection){
		.filter_state = json_get(with_state, "filterState"),
		.form_data = json_get(with_form, "extraFormData"),
		.from_snapshot = mask != NULL && with_state == mask,
		.cleared = has_no_value(with_state) && is_explicit_clear(filter, with_form),
	};
	selection.malformed = !is_absent_or(saved, JSON_OBJECT) ||
	    !is_absent_or(selection.filter_state, JSON_OBJECT) ||
	    !is_absent_or(selection.form_data, JSON_OBJECT);
	return selection;
}

const struct json *
state_link_params(struct arena *arena, const struct json *snapshot)
{
	struct json *kept = json_new_array(arena);

	JSON_FOREACH (pair, json_get(snapshot, "urlParams"))
		if (!carries_selections(pair->value))
			json_push(kept, pair->value);
	return kept;
}

struct json *
state_param_pairs(struct arena *arena, const struct json *params)
{
	struct json *pairs = json_new_array(arena);

	JSON_FOREACH (param, params)
		json_push(
		    pairs, JSON_ARRAY_OF(arena, json_string(arena, param->key), param->value));
	return pairs;
}

#define EMPTIED_FORM \
	"{\"adhoc_filters\": [{\"expressionType\": \"SQL\", \"clause\": \"WHERE\"," \
	" \"sqlExpression\": \"" PREDICATE_NOTHING "\"}]}"

void
state_put_mask(struct json *masks, const struct filter *filter, const struct json *value,
    struct selection like)
{
	struct json *mask = json_new_object(json_arena(masks));
	struct json *state = json_put_object(mask, "filterState");

	json_put_given(state, "value", value);
	if (json_is_false(json_get(like.filter_state, "excludeFilterValues")))
		json_put_bool(state, "excludeFilterValues", false);

	/* state_selection() never runs extraFormData, so it need name no column. */
	if (like.cleared)
		json_put(mask, "extraFormData", json_literal(json_arena(masks), EMPTIED_FORM));
	else if (json_is_nothing(value))
		json_put_object(mask, "extraFormData");
	else if (filter_is_required(filter))
		json_put_array(json_put_object(mask, "extraFormData"), "filters");
	json_set(masks, filter->id, mask);
}

void
state_put_foreign_masks(
    struct json *masks, const struct filter_graph *graph, const struct dashboard_state *state)
{
	JSON_FOREACH (mask, state->masks)
		if (dashboard_has_customization(graph->dashboard, mask->key) ||
		    (str_to_int(mask->key, &(int64_t){ 0 }) &&
			filter_graph_find(graph, mask->key) == NULL &&
			json_count(json_get(mask->value, "extraFormData")) > 0))
			json_set(masks, mask->key, mask->value);
}

bool
state_reveals_columns(
    const struct filter_graph *graph, const struct json *masks, const struct json *typed)
{
	JSON_FOREACH (mask, masks) {
		const struct filter_node *node = filter_graph_find(graph, mask->key);

		if (json_find(json_get(typed, "dataMask"), mask->key) == NULL &&
		    (node == NULL ||
			(node->filter->kind == FILTER_TIME_COLUMN && !has_no_value(mask->value))))
			return true;
	}
	return false;
}
