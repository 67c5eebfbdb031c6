/* One request to Superset's API, for this folder's ways of calling it. */
#pragma once

#include "superset/api/api.h"

struct api_session {
	/* Whole headers; none is sent after one that is NULL.  A user's cookie is made if need be.
	 */
	const char *cookie, *token, *referrer;

	bool is_writing; /* so the request is never sent twice */
	const char *cookies_set; /* by the answer */
};

/* With no credentials of facetd's making.  A body makes it a POST, which is sent only once. */
struct api_reply api_send_as_given(
    const struct api *, const char *path, const struct json *body, const char *cookie_header);

struct api_reply api_send(const struct api *, const char *method, const char *path,
    const struct json *body, struct api_session *);
