/* The one place that words a `struct error' for the caller. */
#pragma once

#include "base/error.h"
#include "service/reply.h"

/* What the call was doing.  Each kind of tool has its own documented types of error. */
enum activity {
	READING_FILTER,
	READING_TABLE,
	TRYING_FILTER,
	TRYING_CHART,
	SAVING_CHART,
	SAVING_DASHBOARD,
	SAVING_DATASET,
};

struct wording {
	const char *type; /* NULL if the activity has none of its own for the error */
	const char *message;
};

/* Why a query has no rows.  It names no host, SQL or value. */
const char *error_text(enum error_code);

/* For a tool whose errors have a body of its own. */
struct wording error_wording(struct arena *, enum activity, const struct error *);

/* For an error that ends the call. */
struct reply reply_error(struct call *, const struct error *);
struct reply reply_metadata_failure(struct call *);

/* Set `*failure', and return false.  If the metadata failed, that is the real cause and is told. */
bool reply_stop(struct call *, struct reply *failure, struct reply refusal);
bool reply_stop_on_metadata(struct call *, struct reply *failure);
