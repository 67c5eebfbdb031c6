/* The one error of the metadata store, Superset's API, writes, engines and the router. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* The order matters to the functions below. */
enum error_code {
	ERROR_NONE,

	/* A query was not run. */
	ERROR_NOT_RUN,
	ERROR_INVALID, /* `for_caller' says what is wrong with it */
	ERROR_PROBE_UNSOUND, /* the dataset's template might not apply the probe exactly */
	ERROR_NEEDS_SUPERSET, /* which the plan's route forbade */
	ERROR_NO_URL, /* only Superset can do it, and `url' is not set */
	ERROR_NO_CLOCK, /* like ERROR_NO_URL, but `time_zone' would also do */
	ERROR_FILTER_VALUE,
	ERROR_DEFINITION, /* of the dataset, or of what is saved with the query */
	ERROR_SUPERSET_UNREACHED, /* nothing could be sent */
	ERROR_DENIED,

	/* A query failed. */
	ERROR_UNREACHABLE,
	ERROR_SIGN_IN,
	ERROR_CONNECTION_LOST,
	ERROR_UNSUPPORTED,
	ERROR_FUNCTION,
	ERROR_PRIVILEGE,
	ERROR_VALUE,
	ERROR_NO_TABLE_OR_COLUMN,
	ERROR_STOPPED,
	ERROR_RESOURCES,
	ERROR_TOO_LARGE,
	ERROR_DATABASE, /* any other error of the database's */
	ERROR_SUPERSET_GATEWAY,
	ERROR_SUPERSET_SILENT,
	ERROR_SUPERSET, /* any other error of Superset's */

	/* An object was not found, or not saved. */
	ERROR_NOT_FOUND,
	ERROR_CONFLICT, /* someone else changed it since it was read */
	ERROR_SLUG_TAKEN,
	ERROR_TAGS_FORBIDDEN,
	ERROR_TAG_MISSING,
	ERROR_NOT_SAVED, /* Superset refused, or was not reached */
	ERROR_UNCONFIRMED, /* by Superset */
	ERROR_COMMIT_UNCONFIRMED,

	/* These end the whole call. */
	ERROR_OAUTH_REDIRECT, /* `for_caller' is the URL at which the user gives consent */
	ERROR_OAUTH_FAILED,
	ERROR_BUSY,
	ERROR_LOCKED, /* another transaction holds what a write needs */
	ERROR_INTERRUPTED,
	ERROR_NO_USER, /* unknown or inactive */
	ERROR_METADATA,
	ERROR_UNTRUSTED, /* the metadata has an unknown revision, or is a standby or replica */
	ERROR_ACCESS_UNKNOWN, /* Superset had to be asked about access, and gave no answer */
};

struct error {
	enum error_code code;
	const char *for_caller; /* NULL where the code says all that a caller may know */
	const char *for_log; /* may name hosts, rules and SQL */
	const char *from_superset; /* Superset's own message, if for_log quotes one */
};

static inline struct error
error_copy(struct arena *arena, struct error error)
{
	error.for_caller = error.for_caller != NULL ? arena_strdup(arena, error.for_caller) : NULL;
	error.for_log = error.for_log != NULL ? arena_strdup(arena, error.for_log) : NULL;
	if (error.from_superset != NULL)
		error.from_superset = arena_strdup(arena, error.from_superset);
	return error;
}

/* Whether something went wrong, as opposed to a query that facetd chose not to run. */
static inline bool
error_is_fault(enum error_code code)
{
	return code >= ERROR_FILTER_VALUE;
}

static inline bool
error_lacks_url(enum error_code code)
{
	return code == ERROR_NO_URL || code == ERROR_NO_CLOCK;
}

static inline bool
error_is_query_failure(enum error_code code)
{
	return code >= ERROR_UNREACHABLE && code <= ERROR_SUPERSET;
}

/* Superset may succeed despite these, since it has its own network, driver and SQL. */
static inline bool
error_allows_fallback(enum error_code code)
{
	return code >= ERROR_UNREACHABLE && code <= ERROR_PRIVILEGE;
}

/* Of the warehouse as a whole, and not of one query. */
static inline bool
error_is_outage(enum error_code code)
{
	return code >= ERROR_UNREACHABLE && code <= ERROR_CONNECTION_LOST;
}

static inline bool
error_ends_call(enum error_code code)
{
	return code >= ERROR_OAUTH_REDIRECT;
}

/* Every tool answers these alike.  Of the errors that end a call, only OAuth's are not so. */
static inline bool
error_has_standard_reply(enum error_code code)
{
	return code >= ERROR_BUSY;
}
