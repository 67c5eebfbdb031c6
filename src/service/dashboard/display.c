#include <stdio.h>
#include <stdlib.h>

#include "base/json_merge.h"
#include "base/yield.h"
#include "engine/engine.h"
#include "filter/option.h"
#include "filter/parents.h"
#include "filter/predicates.h"
#include "service/dashboard/display.h"
#include "service/registry.h"

/* JavaScript holds every number of this many digits exactly. */
#define EXACT_DIGITS 15

static const char *const kind_names[] = { [FILTER_UNKNOWN] = "other",
	[FILTER_DIVIDER] = "other",
	[FILTER_SELECT] = "select",
	[FILTER_RANGE] = "range",
	[FILTER_TIME] = "time",
	[FILTER_TIME_GRAIN] = "time_grain",
	[FILTER_TIME_COLUMN] = "time_column" };

static void
put_flag(struct json *out, const char *key, bool is_set)
{
	if (is_set)
		json_put_bool(out, key, true);
}

/* Whether the page would send a number in it back as another. */
static bool
is_inexact(const struct json *tree)
{
	struct str text = json_scalar_text(tree);
	size_t digits = 0;
	char shortest[32];

	JSON_FOREACH (member, tree)
		if (is_inexact(member->value))
			return true;
	if (!json_is(tree, JSON_NUMBER))
		return false;
	for (size_t i = 0; i < text.len; i++)
		digits += text.ptr[i] >= '0' && text.ptr[i] <= '9';
	if (digits <= EXACT_DIGITS)
		return false;
	for (int precision = EXACT_DIGITS; precision <= EXACT_DIGITS + 2; precision++) {
		snprintf(shortest, sizeof(shortest), "%.*g", precision, json_to_double(tree));
		if (strtod(shortest, NULL) == json_to_double(tree))
			break;
	}
	return !str_is(text, shortest);
}

static void
push_grains(struct json *options, const struct filter_node *node, const char *const *grains)
{
	for (; grains != NULL && *grains != NULL; grains++)
		if (grain_is_offered(node->filter, node->dataset, str_from(*grains)))
			json_push_cstr(options, *grains);
}

static void
put_options(const struct call *call, const struct filter_node *node, struct json *out)
{
	const struct dialect *dialect = dialect_of(&node->dataset->database);
	struct json *options = json_put_array(out, "options");

	if (node->filter->kind == FILTER_TIME_COLUMN) {
		if (node->dataset->shows_names)
			json_append(options,
			    dataset_names(call->arena, node->dataset, DATASET_TIME_COLUMN));
	} else if (dialect != NULL) {
		push_grains(options, node, dialect->time_grains);
		push_grains(options, node, dialect->more_time_grains);
	} else {
		push_grains(options, node, WORDS("P1D", "P1W", "P1M", "P3M", "P1Y"));
	}
}

/* It runs no query, so a first option is known only if a chart needed it. */
static const struct json *
known_value(const struct call *call, const struct filter_display *d, struct filter_node *node)
{
	const struct filter *filter = node->filter;
	const struct json *typed = json_get(json_get(d->request, "filter_state"), "dataMask");
	struct selection selection = state_selection(&d->state, filter);
	struct conditions own = { .filters.arena = call->arena };
	struct filter_node *awaited;

	if (filter->kind == FILTER_TIME_COLUMN && user_is_restricted(call->user) &&
	    !(selection.from_snapshot && json_find(typed, filter->id) != NULL))
		return NULL;

	/* Without a grant, the form of a converted value would tell of the column. */
	if (!d->is_of_charts || filter->kind != FILTER_SELECT || node->grant == NULL ||
	    parents_select(&d->state, (struct filter_nodes){ &node, 1 }, &own, &awaited) !=
		REASON_NONE)
		return json_get(selection.filter_state, "value");
	return own.filters.count > 0 ? own.filters.items->value : NULL;
}

static void
put_value(const struct call *call, const struct filter_display *d, struct filter_node *node,
    struct json *out)
{
	const struct filter *filter = node->filter;
	const struct json *state = state_selection(&d->state, filter).filter_state;
	const struct json *value = known_value(call, d, node);

	if (!filter_value_selects(filter, value))
		return;
	if (filter->kind == FILTER_SELECT && json_is_scalar(value))
		value = JSON_ARRAY_OF(json_arena(out), value);
	if (filter->kind == FILTER_SELECT && node->grant != NULL)
		value = option_show_all(json_arena(out), node, value);
	json_put(out, "value", value);
	put_flag(out, "inexact", is_inexact(value));
	put_flag(out, "excludes",
	    filter_is_inverse(filter) && !json_is_false(json_get(state, "excludeFilterValues")));
}

static void
describe(const struct call *call, const struct filter_node *node, struct json *out)
{
	static const char *const bounds[] = { "minimum", "exact", "maximum" };
	const struct filter *filter = node->filter;
	int64_t bound = json_int_or(filter_control(filter, "enableSingleValue"), -1);
	bool is_select = filter->kind == FILTER_SELECT;
	struct json *parents;

	json_put_str(out, "id", filter->id);
	json_put_str(out, "name", filter_label(filter->saved));
	json_put_cstr(out, "kind", kind_names[filter->kind]);
	if (json_get_str(filter->saved, "description").len > 0)
		json_put(out, "description", json_get(filter->saved, "description"));
	parents = json_put_array(out, "parents");
	for (size_t i = 0; i < node->parent_count; i++)
		json_push_str(parents, node->parents[i]->filter->id);
	put_flag(out, "single", is_select && filter_is_single(filter));
	put_flag(out, "required", filter_is_required(filter));
	put_flag(out, "inverse", is_select && filter_is_inverse(filter));
	put_flag(out, "first_by_default",
	    is_select && json_is_true(filter_control(filter, "defaultToFirstItem")));
	if (filter->kind == FILTER_RANGE && bound >= 0 && bound < (int64_t)nitems(bounds))
		json_put_cstr(out, "bound", bounds[bound]);
	if ((filter->kind == FILTER_TIME_GRAIN || filter->kind == FILTER_TIME_COLUMN) &&
	    node->dataset != NULL)
		put_options(call, node, out);
}

/* The state as a caller would type it; NULL if it would then mean another, or tell too much. */
static const struct json *
typed_state(const struct call *call, const struct filter_display *d)
{
	struct json *state = json_new_object(call->arena),
		    *masks = json_put_object(state, "dataMask");
	const struct json *pairs = state_param_pairs(call->arena, d->state.url_params);
	struct dashboard_state again;

	for (size_t i = 0; i < d->graph->count; i++) {
		const struct filter *filter = d->graph->nodes[i].filter;
		struct selection selection = state_selection(&d->state, filter);

		if (selection.from_snapshot)
			state_put_mask(
			    masks, filter, json_get(selection.filter_state, "value"), selection);
	}
	state_put_foreign_masks(masks, d->graph, &d->state);
	if (user_is_restricted(call->user) &&
	    state_reveals_columns(d->graph, masks, json_get(d->request, "filter_state")))
		return NULL;
	if (json_count(pairs) > 0)
		json_put(state, "urlParams", pairs);
	again = state_read_typed(d->graph, state, false);
	return d->state.failure == REASON_NONE && again.range_error == NULL &&
		json_equal(call->arena, again.masks, masks) && !is_inexact(masks) ?
	    state :
	    NULL;
}

static void
put_request(const struct call *call, const struct filter_display *d)
{
	struct json *request = json_put_object(call->display, "request");
	const struct json *state = d->graph != NULL ? typed_state(call, d) : NULL;

	json_put_int(request, "identifier", d->dashboard->id);
	if (d->tab.len > 0)
		json_put_str(request, "tab", d->tab);
	json_put_given(request, "applied_filters", json_given(d->request, "applied_filters"));
	if (state != NULL) {
		json_put(request, "filter_state", state);
		return;
	}

	/* The page can repeat the call, but cannot change its selections. */
	json_put_bool(call->display, "is_fixed", true);
	json_put(request, "identifier", json_get(d->request, "identifier"));
	json_put_given(request, "permalink_key", json_given(d->request, "permalink_key"));
	json_put_given(request, "filter_state", json_given(d->request, "filter_state"));
	if (d->has_terms)
		json_put(request, "terms", json_get(d->request, "terms"));
}

void
display_put_filters(struct call *call, const struct filter_display *d)
{
	struct json *filters;

	if (call->display == NULL)
		return;
	put_flag(call->display, "can_link", tool_registry_offers(call, "apply_dashboard_filters"));
	put_request(call, d);
	filters = json_put_array(call->display, "filters");
	for (size_t i = 0; d->graph != NULL && i < d->graph->count; i++) {
		struct json *filter = json_push_object(filters);

		describe(call, &d->graph->nodes[i], filter);
		put_value(call, d, &d->graph->nodes[i], filter);
		yield_point();
	}
}
