#include "filter/mask.h"
#include "service/dashboard/display.h"
#include "service/dashboard/terms.h"

/* clang-format off */

static const struct arg request_fields[] = {
	DASHBOARD_REQUEST_FIELDS,
	{ "terms", ARG_LIST, ARG_REQUIRED | ARG_RANGE(1, TERMS_MAX), .item = &dashboard_term_arg },
	{ "apply", ARG_BOOLEAN, ARG_NULLABLE, .description = "Make the link, if resolved." },
	CALL_COMPACT_ARG,
	{ NULL },
};

/* clang-format on */

static struct reply
run(struct call *call, const struct json *request)
{
	bool applies = json_is_true(json_get(request, "apply"));
	struct permalink_salt salt = { 0 };
	struct dashboard_request target;
	struct terms_outcome outcome;
	struct reply refusal;

	if ((applies && !dashboard_link_prepare(call, request, &refusal)) ||
	    !dashboard_request_find(call, request, true, &target, &refusal))
		return refusal;
	if (applies)
		salt = permalink_salt(call->metadata);
	if (!dashboard_terms_resolve(call, &target, json_get(request, "terms"), &outcome, &refusal))
		return refusal;
	display_put_filters(call,
	    &(struct filter_display){ request, target.at.dashboard, &target.graph,
		outcome.state != NULL ? state_read(&target.graph, outcome.state, false) :
					target.state,
		.has_terms = outcome.state != NULL });
	json_put(outcome.description, "permalink_key", NULL);
	json_put(outcome.description, "url", NULL);
	if (!applies || outcome.state == NULL)
		return reply_ok(outcome.description);
	if (target.state.range_error != NULL)
		return reply_typed_error(
		    call, "invalid_request", "In filter_state, %s.", target.state.range_error);
	mask_put_warnings(&target.graph, outcome.state, outcome.description);
	return dashboard_link_store(
		   call, target.at.dashboard, salt, outcome.state, outcome.description, &refusal) ?
	    reply_ok(outcome.description) :
	    refusal;
}

const struct tool tool_resolve_dashboard_filters = {
	.name = "resolve_dashboard_filters",
	.title = "Filter by words",
	.description =
	    "Turn a user's words, one value to a term, into checked selections and a link. It finds"
	    " each word's filter and spelling, and adjusts parents. Unless status is `resolved`,"
	    " show the user the matches or the conflict; never pick for them.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "Dashboard",
	.serves_guests = true,
	.may_write_links = true,
	.identity_fields = WORDS("status", "selections", "permalink_key", "url"),
	.app = APP_SHOWN,
	.run = run,
};
