/* From a request's `terms' to checked selections, and from selections to a link. */
#pragma once

#include "filter/terms/term.h"
#include "service/dashboard/request.h"

/* The `item' of the argument `terms'. */
extern const struct arg dashboard_term_arg;

struct terms_outcome {
	struct json *description; /* as outcome_describe() gives it */
	const struct json *state; /* with the terms selected; NULL unless they are resolved */
};

/*
 * The target must have been found for values.  This binds it, and closes the snapshot.  Terms that
 * do not resolve are no failure.  These return false with the reply that says why.
 */
bool dashboard_terms_resolve(struct call *, struct dashboard_request *, const struct json *terms,
    struct terms_outcome *, struct reply *);

/* Whether the caller may make links.  If so, their salt joins the snapshot's next read. */
bool dashboard_link_prepare(struct call *, const struct json *request, struct reply *);

/* Store the state, and put `permalink_key' and `url'.  Read the salt before the first query. */
bool dashboard_link_store(struct call *, const struct dashboard *, struct permalink_salt,
    const struct json *state, struct json *result, struct reply *);
