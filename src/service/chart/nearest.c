#include "service/chart/nearest.h"
#include "timerange/time_range.h"

/* A first option is written out, since it could change when its parent is cleared. */
static struct json *
present_masks(const struct chart_selection *s, struct arena *arena)
{
	struct json *masks = json_new_object(arena);

	for (size_t i = 0; i < s->graph.count; i++) {
		const struct filter_node *node = &s->graph.nodes[i];
		struct selection selection = state_selection(&s->state, node->filter);
		const struct json *value = json_get(selection.filter_state, "value");

		if (node->override == OVERRIDE_CHOSEN) {
			selection.cleared = false;
			state_put_mask(masks, node->filter, node->chosen, selection);
		} else if (selection.from_snapshot) {
			state_put_mask(masks, node->filter, value, selection);
		}
	}
	state_put_foreign_masks(masks, &s->graph, &s->state);
	return masks;
}

static bool
may_be_told(const struct chart_queries *job, const struct json *masks)
{
	return !user_is_restricted(job->call->user) ||
	    !state_reveals_columns(
		&job->selection.graph, masks, json_get(job->request, "filter_state"));
}

static void
put_state(struct json *nearest, const struct chart_queries *job, const struct json *masks)
{
	struct json *state = json_put_object(nearest, "filter_state");
	const struct json *pairs =
	    state_param_pairs(job->call->arena, job->selection.state.url_params);

	json_put(state, "dataMask", masks);
	if (json_count(pairs) > 0)
		json_put(state, "urlParams", pairs);
}

static void
remove_item(struct json *form, const struct json *unwanted)
{
	JSON_FOREACH (member, form) {
		struct json *kept = json_new_array(json_arena(form));

		JSON_FOREACH (item, member->value)
			if (item->value != unwanted)
				json_push(kept, item->value);
		if (json_count(kept) < json_count(member->value))
			json_set(form, member->key, kept);
	}
}

static void
write_change(struct buf *out, const struct cause *cause, struct str range)
{
	buf_puts(out, out->len > 0 ? " " : "");
	if (cause->part != PART_TIME)
		buf_printf(out, "Drop \"%s\".", cause->text);
	else if (time_range_is_open(range))
		buf_puts(out, "Drop the time range.");
	else
		buf_printf(out, "Take the latest period with rows, %.*s.", STR_ARG(range));
}

const struct json *
nearest_request(
    const struct causes *all, uint64_t left_out, struct str range, const struct json *term_filters)
{
	const struct chart_queries *job = all->job;
	struct arena *arena = job->call->arena;
	struct json *nearest = json_new_object(arena), *form = json_copy(arena, all->form);
	struct json *masks = present_masks(&job->selection, arena);
	struct buf change = { .arena = arena };
	bool changes_state = false, changes_form = false, changes_only_terms = true;

	for (size_t i = 0; i < all->count; i++) {
		const struct cause *cause = &all->items[i];
		bool is_time = cause->part == PART_TIME;

		/* To clear a time filter would bring back the chart's own range. */
		bool is_filter = cause->node != NULL && !(is_time && time_range_is_open(range));

		if ((left_out & CAUSE_BIT(i)) == 0)
			continue;
		write_change(&change, cause, range);
		changes_only_terms &=
		    is_filter && json_lists(term_filters, cause->node->filter->id);
		if (is_filter)
			state_put_mask(masks, cause->node->filter,
			    is_time ? json_string(arena, range) : json_null(),
			    (struct selection){ 0 });
		else if (is_time)
			json_put_str(form, "time_range", range);
		else if (cause->item != NULL)
			remove_item(form, cause->item);
		else
			json_remove(masks, cause->emitter.ptr);
		*(is_filter || cause->emitter.len > 0 ? &changes_state : &changes_form) = true;
	}
	json_put_str(nearest, "change", buf_str(&change));
	if (changes_only_terms)
		return nearest;

	/* Even an unchanged state is given: get_dashboard_data drops the defaults without one. */
	if (job->takes_selections && may_be_told(job, masks))
		put_state(nearest, job, masks);
	else if (changes_state)
		return nearest;
	if (changes_form)
		json_put(nearest, "extra_form_data", form);
	return nearest;
}
