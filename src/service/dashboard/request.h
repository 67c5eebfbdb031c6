/* The dashboard and the state that a request about filter values names. */
#pragma once

#include "filter/resolver.h"
#include "service/call.h"
#include "service/dashboard/locate.h"

struct dashboard_request {
	struct location at;
	const struct json *snapshot; /* absent for the saved defaults */
	struct filter_graph graph;
	struct dashboard_state state; /* once the graph is bound */
};

/*
 * Read `identifier', `permalink_key' and `filter_state'.  With `for_values', the scope header
 * binds and the filters are read.  These return false with the reply that says why.
 */
bool dashboard_request_find(struct call *, const struct json *request, bool for_values,
    struct dashboard_request *, struct reply *);

/* Bind the graph to the datasets of these filters, and close the snapshot. */
bool dashboard_request_bind(
    struct call *, struct dashboard_request *, struct filter_nodes, struct reply *);

/* A resolver that runs its queries for this call.  The graph must be bound. */
struct filter_resolver *filter_resolver_new(
    struct call *, const struct filter_graph *, struct dashboard_state, struct filter_budget);

struct reply dashboard_request_unreadable(struct call *, const struct dashboard *);

/* clang-format off */

/* The arguments, for tools other than get_dashboard_info, which describes them. */
#define DASHBOARD_REQUEST_FIELDS \
	{ "identifier", ARG_IDENTIFIER, ARG_REQUIRED | ARG_SUBJECT | ARG_STRICT, \
	  .aliases = WORDS("id", "dashboard_id"), \
	  .description = "These three: see get_dashboard_info." }, \
	{ "permalink_key", ARG_STRING, .flags = ARG_NULLABLE | ARG_DASHBOARD_KEY }, \
	{ "filter_state", ARG_OBJECT, .flags = ARG_NULLABLE }, \
	CALL_CACHE_ARGS

/* clang-format on */
