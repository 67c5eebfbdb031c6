#include "filter/terms/outcome.h"
#include "filter/mask.h"

static struct json *
push_filter(struct json *list, const struct filter_node *node)
{
	struct json *entry = json_push_object(list);

	json_put_str(entry, "filter_id", node->filter->id);
	return entry;
}

static void
describe_match(struct json *matches, const struct match *m)
{
	struct json *entry = push_filter(matches, m->node);

	json_put(entry, "value", m->option.shown);
	json_put_cstr(entry, "match", match_name(m));
	if (filter_is_inverse(m->node->filter))
		json_put_bool(entry, "inverse", true);
	if (m->is_left_out)
		json_put_bool(entry, "left_out", true);
	if (m->note != NULL)
		json_put_cstr(entry, "note", m->note);
}

static void
describe_term(struct json *out, const struct term *term)
{
	enum term_status status = term_status(term);
	struct json *matches;

	json_put_str(out, "text", term->text);
	json_put_cstr(out, "status", term_status_name(status));
	if (status == TERM_INCOMPLETE)
		json_put_cstr(out, "reason", reason_name(term->incomplete));
	matches = json_put_array(out, "matches");
	for (size_t i = 0; i < term->match_count; i++)
		describe_match(matches, &term->matches[i]);
	for (size_t i = 0; i < term->listed_count; i++)
		describe_match(matches, &term->listed[i]);
	if (term->offered != NULL)
		json_put(out, "values", term->offered);
	if (term->short_lists != NULL)
		json_put(out, "short_lists", term->short_lists);
	if (term->hint != NULL)
		json_put_cstr(out, "hint", term->hint);
}

static void
describe_changes(struct json *selections, struct json *changes, const struct resolution *res)
{
	const struct filter_graph *graph = res->resolver->graph;
	struct arena *arena = json_arena(selections);

	for (const struct filter_node *node = graph->nodes; node < graph->nodes + graph->count;
	     node++) {
		const struct selection_change *changed = resolution_change(res, node);
		const struct json *values;
		struct json *entry;

		if (changed->role == ROLE_KEPT)
			continue;
		values = option_show_all(arena, node, node->chosen);
		json_put(push_filter(selections, node), "values", values);
		if (changed->role == ROLE_PICKED)
			continue;
		entry = push_filter(changes, node);
		json_put_cstr(entry, "reason", changed->role == ROLE_STALE ? "stale" : "excluded");
		json_put_str(entry, "because_of", changed->cause->filter->id);
		json_put(entry, "from", option_show_all(arena, node, changed->before));
		json_put(entry, "to", values);
	}
}

static void
describe_untouched(struct json *parties, const struct resolution *res, struct filter_nodes nodes)
{
	for (size_t i = 0; i < nodes.count; i++) {
		struct filter_node *node = nodes.items[i];

		if (resolution_change(res, node)->role != ROLE_PICKED)
			json_put(push_filter(parties, node), "values",
			    option_show_all(json_arena(parties), node,
				filter_resolver_effect(res->resolver, node).value));
	}
}

/* Terms in the order in which they came, and then the selections that were there before. */
static void
describe_conflict(struct json *parties, const struct resolution *res)
{
	for (size_t i = 0; i < res->term_count; i++) {
		const struct filter_node *node = res->terms[i].matches[0].node;

		if (filter_nodes_contain(res->conflict, node) && !res->is_offered_term[i])
			json_put_str(push_filter(parties, node), "text", res->terms[i].text);
	}
	describe_untouched(parties, res, res->conflict);
}

struct json *
outcome_describe(
    struct arena *arena, const struct term *terms, size_t count, const struct resolution *res)
{
	struct json *out = json_new_object(arena), *described, *selections, *changes;
	enum term_status status = TERM_RESOLVED;

	for (size_t i = 0; i < count && status == TERM_RESOLVED; i++)
		status = term_status(&terms[i]);
	json_put_cstr(out, "status", term_status_name(status));
	described = json_put_array(out, "terms");
	for (size_t i = 0; i < count; i++)
		describe_term(json_push_object(described), &terms[i]);
	selections = json_put_array(out, "selections");
	changes = json_put_array(out, "changes");
	if (res == NULL)
		return out;

	if (res->failure != REASON_NONE) {
		json_put_cstr(out, "status", term_status_name(TERM_INCOMPLETE));
		json_put_cstr(out, "reason", reason_name(res->failure));
	} else if (res->conflict.count > 0) {
		json_put_cstr(out, "status", "conflict");
		json_put_cstr(out, "message", res->problem);
		if (res->latest_period.len > 0)
			json_put_str(out, "latest_period", res->latest_period);
		describe_conflict(json_put_array(out, "conflict"), res);
		if (json_count(res->offered_under) > 0)
			json_put(out, "offered_under", res->offered_under);
	} else {
		describe_changes(selections, changes, res);
		if (res->prior_conflict.count > 0)
			describe_untouched(
			    json_put_array(out, "prior_conflict"), res, res->prior_conflict);
	}
	return out;
}

/* A caller's mask may lack its predicates, or carry others than those that were checked. */
static const struct json *
kept_mask(struct filter_resolver *r, struct filter_node *node)
{
	const struct json *given = json_find(r->state.masks, node->filter->id), *rebuilt;
	struct selection selection = state_selection(&r->state, node->filter);
	const struct json *value = json_get(selection.filter_state, "value");

	if (!selection.from_snapshot)
		return NULL;
	if (value == NULL)
		return given;

	/* How a value is converted would tell of a column that this user may not read. */
	if (node->filter->kind != FILTER_SELECT || node->grant != NULL) {
		struct filter_effect effect = filter_resolver_effect(r, node);

		if (effect.failure != REASON_NONE)
			return given;
		if (node->filter->kind != FILTER_TIME_GRAIN)
			value = effect.value;
	}
	rebuilt = mask_of_value(r->arena, node, value, filter_resolver_excludes(r, node));
	return rebuilt != NULL ? rebuilt : given;
}

const struct json *
outcome_state(const struct resolution *res, const struct json *snapshot)
{
	struct filter_resolver *r = res->resolver;
	struct json *state = json_new_object(r->arena), *masks = json_put_object(state, "dataMask");
	const struct json *url_params = state_link_params(r->arena, snapshot);

	for (struct filter_node *node = r->graph->nodes; node < r->graph->nodes + r->graph->count;
	     node++) {
		bool is_kept = resolution_change(res, node)->role == ROLE_KEPT;
		const struct json *mask = is_kept ?
		    kept_mask(r, node) :
		    mask_of_value(r->arena, node, node->chosen, filter_resolver_excludes(r, node));

		if (mask != NULL)
			json_add(masks, node->filter->id, mask);
	}
	JSON_FOREACH (mask, r->state.masks)
		if (dashboard_has_customization(r->graph->dashboard, mask->key) &&
		    filter_graph_find(r->graph, mask->key) == NULL)
			json_add(masks, mask->key, mask->value);
	if (json_count(url_params) > 0)
		json_put(state, "urlParams", url_params);
	return state;
}
