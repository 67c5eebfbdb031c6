/* The filters whose options a call asks for, and the values that it proposes. */
#pragma once

#include "filter/graph.h"

#define DISCOVERY_MAX_FILTERS 20
#define DISCOVERY_MAX_PROPOSED 20 /* values, for one filter */
#define DISCOVERY_DEFAULT_LIMIT 25

/* One filter whose options are asked for, and then the outcome. */
struct question {
	struct filter_node *node;
	struct filter_nodes ancestors;
	size_t limit;
	const struct json *search, *exact; /* as sent, or absent */

	bool deferred; /* until the second pass, for Superset */
	enum error_code driver_error; /* set if the native query failed */
	enum reason reason;
	struct json *values;
};

struct proposal {
	struct filter_node *node;
	struct filter_nodes ancestors;
	const struct json *values;
	size_t position; /* in the arguments */
	bool accepted;
};

struct discovery_request {
	struct question questions[DISCOVERY_MAX_FILTERS];
	size_t question_count;
	struct proposal
	    proposals[DISCOVERY_MAX_FILTERS]; /* in the order in which they are checked */
	size_t proposal_count;
	bool paged;
	size_t offset;
};

/*
 * Read the tool's valid arguments.  Like the next function, returns NULL or
 * what is wrong with them, in words that repeat none of them.
 */
const char *discovery_request_read(
    struct discovery_request *, const struct filter_graph *, const struct json *args);

/* Once the graph is bound: whether each value is of its column's type. */
const char *discovery_request_check_types(const struct discovery_request *, struct arena *);

/* The filters asked about and their ancestors, some perhaps twice. */
struct filter_nodes discovery_request_nodes(const struct discovery_request *, struct arena *);
