#include "tools/chart_selection.h"
#include "discovery/choices.h"
#include "discovery/discovery.h"
#include "discovery/parents.h"
#include "superset/verdict.h"
#include "tools/numbers_reply.h"

static bool
refuse(struct call *call, struct reply *failure, const char *why)
{
	*failure = numbers_chart_error(call, "FilterStateError",
	    arena_printf(call->arena, "The dashboard's filters cannot be applied: %s.", why));
	return false;
}

static bool
refuse_filter(
    struct call *call, struct reply *failure, const struct control *control, const char *why)
{
	return refuse(call, failure,
	    arena_printf(call->arena, "%.*s (%s)", STR_ARG(control->filter->id), why));
}

/* Another chart's cross-filter, or a customization, has no saved definition to be rebuilt from. */
static bool
has_other_selection(const struct chart_selection *s, int64_t chart_id)
{
	JSON_FOREACH (mask, s->state.masks) {
		int64_t emitter;
		bool is_other = str_to_int(mask->key, &emitter) ?
		    emitter != chart_id :
		    dashboard_has_customization(s->board.dashboard, mask->key);

		JSON_FOREACH (part, json_get(mask->value, "extraFormData"))
			if (is_other &&
			    (json_count(part->value) > 0 || json_str(part->value).len > 0))
				return true;
	}
	return false;
}

static bool
load_datasets(struct call *call, struct chart_selection *s)
{
	int64_t *ids = NULL;
	size_t count = 0;

	for (size_t i = 0; i < s->board.count; i++) {
		int64_t id = s->board.controls[i].filter->dataset_id;
		size_t at = 0;

		while (at < count && ids[at] != id)
			at++;
		if (at == count && id != 0 && count < DATASETS_MAX)
			*ARENA_PUSH(call->arena, ids, count) = id;
	}
	return datasets_load(call->metadata, ids, count, &s->datasets);
}

bool
chart_selection_load(struct call *call, struct chart_selection *s,
    const struct dashboard *dashboard, int64_t chart_id, const struct json *state,
    struct reply *failure)
{
	struct placement placement;

	*s = (struct chart_selection){ .conditions.arena = call->arena };
	if (dashboard->damage != NULL)
		return refuse(call, failure, dashboard->damage);
	if (!board_init(&s->board, call->arena, dashboard))
		return refuse(call, failure, BOARD_BAD_IDS);
	if ((s->state = state_read(&s->board, state, false)).failure != REASON_NONE)
		return refuse(call, failure, "the permalink's state cannot be read");
	if (has_other_selection(s, chart_id))
		return refuse(
		    call, failure, "the permalink holds a cross-filter or a chart customization");
	if (!placement_load(call->metadata, dashboard, chart_id, &placement) ||
	    !load_datasets(call, s)) {
		*failure = reply_metadata_failure(call);
		return false;
	}
	for (struct control *c = s->board.controls; c < s->board.controls + s->board.count; c++) {
		enum reach reach = placement_reach(&placement, c->filter);

		if (reach == REACH_UNKNOWN)
			return refuse_filter(
			    call, failure, c, "its scope may or may not hold the chart");
		if (reach == REACH_HOLDS)
			*ARENA_PUSH(call->arena, s->reaching.items, s->reaching.count) = c;
	}
	return true;
}

/* Settle the first option of this filter, or of an ancestor that it waits for. */
static bool
look_up(
    struct call *call, struct chart_selection *s, struct control *control, struct reply *failure)
{
	struct plan plan = { .arena = call->arena };
	enum reason reason = REASON_NONE;
	struct control *awaited = control;
	struct answer answer;

	for (size_t depth = 0; awaited != NULL && reason == REASON_NONE; depth++) {
		control = awaited;
		reason = depth < DISCOVERY_MAX_QUERIES ? control_unusable(control) :
							 REASON_PARENT_UNRESOLVED;
		if (reason == REASON_NONE && control->grant == NULL)
			reason = REASON_PERMISSION_DENIED;
		if (reason == REASON_NONE)
			reason = parents_plan(&s->board, &s->state, control, &plan, &awaited);
	}
	if (reason != REASON_NONE)
		return refuse_filter(call, failure, control, reason_name(reason));
	plan.limit = 1;
	plan.row_cap = discovery_row_cap(call->user->options);
	answer = warehouse_run(call->service->warehouses, call->task, &plan);
	if (answer.status >= ANSWER_BUSY) {
		*failure = numbers_failure(call,
		    &(struct numbers){ .status = answer.status, .cause = answer.cause },
		    numbers_chart_error);
		return false;
	}
	if (answer.status != ANSWER_ROWS ||
	    (control->chosen = choices_all(call->arena, control, &answer)) == NULL)
		return refuse_filter(
		    call, failure, control, "its first option cannot be looked up");
	control->override = OVERRIDE_CHOSEN;
	return true;
}

/* Only a look-up needs Superset's word on the filters' datasets. */
static bool
ask_access(struct call *call, struct chart_selection *s, struct reply *failure)
{
	if (!verdict_on_datasets(call->metadata, s->board.dashboard, &s->datasets)) {
		*failure = reply_metadata_failure(call);
		return false;
	}
	board_bind(&s->board, call->user, &s->datasets);
	return true;
}

bool
chart_selection_resolve(struct call *call, struct chart_selection *s, struct reply *failure)
{
	board_bind(&s->board, call->user, &s->datasets);
	for (size_t lookups = 0;; lookups++) {
		struct control *last;
		enum reason reason = parents_select(&s->state, s->reaching, &s->conditions, &last);

		if (last == NULL)
			return true;
		if (reason == REASON_NONE && lookups == DISCOVERY_MAX_QUERIES)
			reason = REASON_QUERY_BUDGET;
		if (reason != REASON_NONE)
			return refuse_filter(call, failure, last,
			    reason == REASON_PARENT_UNRESOLVED ?
				"it needs a selection, or has one that cannot be resolved" :
				reason_name(reason));
		if (lookups == 0 && call->user->options->hooks == HOOKS_CUSTOM &&
		    !ask_access(call, s, failure))
			return false;
		if (!look_up(call, s, last, failure))
			return false;
	}
}
