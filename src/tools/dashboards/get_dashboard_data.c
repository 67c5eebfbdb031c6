#include <math.h>
#include <sys/param.h>

#include "filter/mask.h"
#include "filter/terms/outcome.h"
#include "service/chart/batch_reply.h"
#include "service/chart/display.h"
#include "service/dashboard/display.h"
#include "service/dashboard/terms.h"
#include "service/links.h"
#include "service/registry.h"

#define DEFAULT_CHARTS 15
#define DEFAULT_FETCHED_ROWS 100
#define DEFAULT_SHOWN_ROWS 10
#define DEFAULT_SERIES_ROWS 24
#define DEFAULT_SECONDS 25

/* clang-format off */

static const struct arg request_fields[] = {
	DASHBOARD_REQUEST_FIELDS,
	{ "terms", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(TERMS_MAX), .item = &dashboard_term_arg },
	{ "tab", ARG_STRING, ARG_NULLABLE, .description = "Name or ID." },
	{ "apply", ARG_BOOLEAN, ARG_NULLABLE, .description = "false: make no link." },
	{ "applied_filters", ARG_OBJECT, .flags = ARG_NULLABLE | ARG_UNLISTED },
	{ "max_charts", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(1, 30), .description = "Default 15." },
	{ "sample_rows", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(0, 1000),
	  .description = "Per chart. Default 10, or the last 24 times." },
	{ "fetch_row_limit", ARG_INTEGER, ARG_NULLABLE | ARG_UNLISTED | ARG_RANGE(1, 1000) },
	{ "time_budget_seconds", ARG_NUMBER, ARG_NULLABLE | ARG_RANGE(0, 60) },
	{ NULL },
};

/* clang-format on */

static const char *
check_request(struct arena *arena UNUSED, const struct json *request)
{
	const struct json *seconds = json_given(request, "time_budget_seconds");

	if (seconds != NULL && json_to_double(seconds) <= 0)
		return "time_budget_seconds must be above 0";
	if (json_is_true(json_get(request, "apply")) &&
	    json_count(json_get(request, "applied_filters")) > 0)
		return "a link cannot hold applied_filters, so send filter_state with apply";
	return NULL;
}

/* The state of one call.  Each step returns false once `failure' is set. */
struct dashboard_reading {
	struct call *call;
	const struct json *request, *terms;
	struct reply failure;
	struct json *result;

	struct dashboard_request target;
	struct chart_batch batch;
	struct dashboard_selection selection;
	bool is_narrowed; /* by conditions that no link holds */
	bool makes_link;
	struct permalink_salt salt;
	struct json *state; /* of the link, if one is needed to show these numbers */
};

static bool
is_usable(const struct call *call)
{
	return user_can(call->user, "read", "Chart") &&
	    identity_may(&call->identity, "Chart", "read");
}

static bool
needs_new_link(const struct dashboard_reading *r)
{
	const struct permalink *permalink = r->target.at.permalink;

	if (r->terms != NULL)
		return true;
	return permalink != NULL ? permalink->key.len == 0 :
				   json_count(json_get(r->request, "filter_state")) > 0;
}

static bool
find_dashboard(struct dashboard_reading *r)
{
	struct call *call = r->call;
	const struct json *apply = json_given(r->request, "apply");

	if (r->terms != NULL && !tool_registry_offers(call, "resolve_dashboard_filters"))
		return reply_stop(call, &r->failure,
		    reply_denied(
			call, "Permission denied for terms: this server does not resolve them."));
	r->makes_link = apply != NULL ?
	    json_is_true(apply) :
	    !r->is_narrowed && tool_registry_offers(call, "apply_dashboard_filters");
	if (r->makes_link && (apply != NULL || r->terms != NULL) &&
	    !dashboard_link_prepare(call, r->request, &r->failure))
		return false;
	if (!dashboard_request_find(call, r->request, r->terms != NULL, &r->target, &r->failure))
		return false;
	if (call->scope.constrains && r->target.at.dashboard->id != call->scope.dashboard_id)
		return reply_stop(call, &r->failure,
		    reply_out_of_scope(call, "that is not the dashboard on screen"));
	if (r->target.at.wants_permalink && r->target.at.permalink == NULL)
		return reply_stop(call, &r->failure,
		    reply_typed_error(call, "permalink_not_found",
			"The permalink is unknown, has expired or is another dashboard's."));
	if (r->makes_link && needs_new_link(r))
		r->salt = permalink_salt(call->metadata);
	return true;
}

static bool
load_charts(struct dashboard_reading *r)
{
	struct selection_source source = { r->target.at.permalink,
		json_get(r->request, "filter_state") };
	int64_t shown = json_int_or(json_get(r->request, "sample_rows"), DEFAULT_SHOWN_ROWS);

	r->batch = (struct chart_batch){ r->call, r->target.at.dashboard,
		json_given(r->request, "applied_filters"),
		(size_t)json_int_or(json_get(r->request, "max_charts"), DEFAULT_CHARTS),
		.max_rows = (size_t)json_int_or(
		    json_get(r->request, "fetch_row_limit"), MAX(shown, DEFAULT_FETCHED_ROWS)) };
	if (!chart_batch_load(&r->batch, args_text(r->request, "tab"), &r->failure))
		return false;

	/* What is on screen takes the place of the defaults. */
	if (r->is_narrowed && r->terms == NULL && source.permalink == NULL &&
	    json_is_nothing(source.typed))
		return true;
	r->batch.selection = &r->selection;
	return dashboard_selection_load(
	    r->call, &r->selection, r->batch.dashboard, &r->batch.placements, source, &r->failure);
}

static bool
take_state(struct dashboard_reading *r, const struct json *state)
{
	struct json *masks = json_copy(r->call->arena, json_get(state, "dataMask"));

	r->state = json_copy(r->call->arena, state);
	json_put(r->state, "dataMask", masks);
	return dashboard_selection_keep_crossing(r->call, &r->selection, masks, &r->failure);
}

/* The description of resolved terms, less what `applied_filters' would repeat. */
static const struct json *
in_brief(struct arena *arena, const struct json *resolution)
{
	struct json *brief = json_copy(arena, resolution), *noted = json_put_array(brief, "terms");

	JSON_FOREACH (term, json_get(resolution, "terms")) {
		const struct json *match = json_at(json_get(term->value, "matches"), 0);

		if (json_get(match, "note") != NULL || json_get(match, "inverse") != NULL ||
		    json_get(match, "left_out") != NULL)
			json_push(noted, term->value);
	}
	json_remove(brief, "selections");
	if (json_count(noted) == 0)
		json_remove(brief, "terms");
	if (json_count(json_get(brief, "changes")) == 0)
		json_remove(brief, "changes");
	return brief;
}

/* Call it before the terms are selected: without its term, a filter goes back to that state. */
static const struct json *
find_term_filters(const struct dashboard_reading *r, const struct json *resolution)
{
	const struct dashboard_selection *s = &r->selection;
	struct json *ids = json_new_array(r->call->arena);

	if (json_count(json_get(resolution, "changes")) > 0)
		return NULL;
	for (size_t i = 0; i < s->graph.count; i++) {
		const struct filter *filter = s->graph.nodes[i].filter;
		const struct json *before =
		    json_given(state_selection(&s->state, filter).filter_state, "value");

		/* A first option can change with any term. */
		if (json_is_true(filter_control(filter, "defaultToFirstItem")))
			return NULL;
		if ((before == NULL || filter->kind == FILTER_TIME) &&
		    json_item_with(json_get(resolution, "selections"), "filter_id", filter->id) !=
			NULL)
			json_push_str(ids, filter->id);
	}
	return ids;
}

/* The charts are then run under the very state that the link holds. */
static bool
resolve_terms(struct dashboard_reading *r)
{
	struct dashboard_selection *s = &r->selection;
	struct terms_outcome outcome;

	if (!dashboard_terms_resolve(r->call, &r->target, r->terms, &outcome, &r->failure))
		return false;
	if (outcome.state == NULL) {
		json_put(r->result, "resolution", outcome.description);
		return true;
	}
	json_put(r->result, "resolution", in_brief(r->call->arena, outcome.description));
	if (r->makes_link && !r->is_narrowed)
		r->batch.term_filters = find_term_filters(r, outcome.description);
	if (!take_state(r, outcome.state))
		return false;
	s->resolver->state = s->state = state_read(&s->graph, r->state, false);
	return s->state.failure == REASON_NONE ||
	    reply_stop(r->call, &r->failure,
		reply_typed_error(
		    r->call, "invalid_request", "The selections cannot be put in a link."));
}

/* A resolution of no terms keeps every selection. */
static bool
keep_state(struct dashboard_reading *r)
{
	struct resolution none = { r->selection.resolver,
		.changes =
		    arena_array(r->call->arena, r->selection.graph.count, sizeof(*none.changes)) };

	return take_state(r, outcome_state(&none, r->target.snapshot));
}

static void
open_at_tab(struct dashboard_reading *r)
{
	struct json *tabs;

	if (r->batch.tab == NULL)
		return;
	tabs = json_put_array(r->state, "activeTabs");
	for (const struct layout_place *tab = r->batch.tab; tab != NULL; tab = tab->tab)
		json_push_str(tabs, tab->id);
	json_put_str(r->state, "anchor", r->batch.tab->id);
}

/* A state that no chart could take is not one to hand on. */
static bool
has_sound_state(const struct chart_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		if (batch->charts[i].is_selected)
			return true;
	return batch->count == 0;
}

static void
put_standing_url(struct dashboard_reading *r)
{
	const struct call *call = r->call;
	const struct permalink *permalink = r->target.at.permalink;
	const struct layout_place *tab = r->batch.tab;

	if (permalink != NULL)
		json_put_cstr(
		    r->result, "url", link_to_permalink(call->arena, call->user, permalink->key));
	else if (tab != NULL &&
	    str_is_made_of(arena_cstr(call->arena, tab->id), STR_LETTERS STR_DIGITS "_-"))
		json_put_printf(r->result, "url", "%s#%.*s",
		    link_to_dashboard(call->arena, call->user, r->batch.dashboard),
		    STR_ARG(tab->id));
	else
		json_put_cstr(r->result, "url",
		    link_to_dashboard(call->arena, call->user, r->batch.dashboard));
}

/* A link that nobody asked for does not fail the numbers. */
static bool
add_link(struct dashboard_reading *r)
{
	struct call *call = r->call;

	if (!needs_new_link(r) && (!r->is_narrowed || r->makes_link) && call->user->guest == NULL)
		put_standing_url(r);
	if (r->makes_link && r->is_narrowed)
		json_put_cstr(
		    r->result, "warning", "The link lacks the filters that are on screen.");
	if (!needs_new_link(r) || !r->makes_link || !has_sound_state(&r->batch) ||
	    call->attempt.fell_short)
		return true;
	if (r->state != NULL || keep_state(r)) {
		open_at_tab(r);
		if (dashboard_link_store(
			call, r->batch.dashboard, r->salt, r->state, r->result, &r->failure)) {
			mask_put_warnings(&r->selection.graph, r->state, r->result);
			return true;
		}
	}
	json_put_cstr(r->result, "warning", "No link could be made. Call with apply to learn why.");
	return json_given(r->request, "apply") == NULL;
}

static void
display_filters(struct dashboard_reading *r)
{
	const struct chart_batch *b = &r->batch;

	display_put_filters(r->call,
	    &(struct filter_display){ r->request, b->dashboard,
		b->selection != NULL ? &r->selection.graph : NULL, r->selection.state,
		.is_of_charts = true, .has_terms = r->state != NULL,
		.tab = b->tab != NULL ? b->tab->id : STR_NONE });
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct json *terms = json_get(request, "terms");
	const struct json *seconds = json_given(request, "time_budget_seconds");
	struct dashboard_reading r = { call, request, json_count(terms) > 0 ? terms : NULL,
		.result = json_new_object(call->arena),
		.is_narrowed = call->scope.constrains ||
		    json_count(json_get(request, "applied_filters")) > 0 };

	if (!is_usable(call))
		return call_deny(call, "read", "Chart");
	if (!find_dashboard(&r) || !load_charts(&r))
		return r.failure;
	json_put_int(r.result, "dashboard_id", r.batch.dashboard->id);
	json_put_str(r.result, "dashboard_name", r.batch.dashboard->title);
	if (r.terms != NULL && !resolve_terms(&r))
		return r.failure;
	if (r.terms != NULL && r.state == NULL) {
		display_filters(&r);
		return reply_ok(r.result);
	}
	chart_batch_run(&r.batch,
	    (int64_t)ceil(1000 * (seconds != NULL ? json_to_double(seconds) : DEFAULT_SECONDS)));
	display_filters(&r);
	display_put_batch(&r.batch);
	if (task_is_interrupted(call->task))
		return reply_error(call, &(struct error){ .code = ERROR_INTERRUPTED });
	if (!add_link(&r))
		return r.failure;
	return chart_batch_reply(&r.batch,
	    (size_t)json_int_or(json_get(request, "sample_rows"), DEFAULT_SHOWN_ROWS),
	    json_given(request, "sample_rows") == NULL ? DEFAULT_SERIES_ROWS : 0, r.result);
}

const struct tool tool_get_dashboard_data = {
	.name = "get_dashboard_data",
	.title = "Read a dashboard's numbers",
	.description =
	    "Each chart's numbers as this user's page shows them, and the link. terms filter as in"
	    " resolve_dashboard_filters; if they do not resolve, there are no numbers.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.method = "read",
	.class_name = "Dashboard",
	.is_usable = is_usable,
	.serves_guests = true,
	.may_write_links = true,
	.identity_fields = WORDS("dashboard_id", "permalink_key", "url"),
	.app = APP_SHOWN,
	.run = run,
};
