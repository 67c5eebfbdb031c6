/* How resolved terms change a dashboard's selections.  A pick is a filter that a term has set. */
#pragma once

#include "filter/resolver.h"
#include "filter/terms/term.h"

enum selection_role {
	ROLE_KEPT,
	ROLE_PICKED, /* by a term */
	ROLE_EXCLUDED_A_PICK, /* a parent that was changed because it hid a picked value */
	ROLE_STALE, /* it lost what the new selections no longer offer */
};

/* What happens to one filter.  Its new selection is the node's `chosen'. */
struct selection_change {
	enum selection_role role;
	const struct json *picked; /* its terms' values */
	bool is_wide; /* they mean a range or all other values, which no parent has to offer */
	const struct json *before; /* if it was changed */
	struct filter_node *cause;
};

struct resolution {
	struct filter_resolver *resolver;
	const struct term *terms;
	size_t term_count;
	struct selection_change *changes; /* in the order of the graph's filters */
	size_t change_count;

	enum reason failure; /* why it could not be checked */
	struct filter_nodes conflict; /* selections that no row meets together */
	const char *problem; /* what is wrong with them, as a sentence */
	struct str latest_period; /* that has rows, if a time range is among them */
	struct filter_node
	    *unoffered; /* the pick among them, if the rest keep it out of its list */
	const struct json *offered_under; /* the values of those parents that lead to it */
	struct filter_nodes prior_conflict; /* such selections that were there before the terms */
	bool is_offered_term[TERMS_MAX]; /* and so left out of its filter's conflict */
};

static inline struct selection_change *
resolution_change(const struct resolution *res, const struct filter_node *node)
{
	return &res->changes[node - res->resolver->graph->nodes];
}

static inline bool
resolution_holds(const struct resolution *res)
{
	return res->failure == REASON_NONE && res->conflict.count == 0;
}
