/*
 * Which web pages may call a server, and by which names it may be reached.  The first is CORS, and
 * the second stops DNS rebinding.
 */
#pragma once

#include "http/request.h"

/* The lists end with NULL, and may be NULL, as may the two names.  Letter case does not matter. */
struct http_site {
	const char *own_origin; /* SCHEME://HOST[:PORT]; it and its host are always allowed */
	const char *address; /* HOST:PORT as bound, whose host is allowed too */
	const char *const *origins;
	const char *const *hosts; /* besides the loopback names; ports are not compared */
	const char *exposed_headers; /* those of a reply that an allowed page may read */
};

bool http_site_knows_host(const struct http_site *, const struct http_request *);

/* True without an Origin.  For an allowed one, sets the headers that let its page see the reply. */
bool http_site_admit_origin(const struct http_site *, struct http_request *);

/* Undo that permission, for a reply that only the site's own pages may read. */
void http_site_hide_reply(struct http_request *);

/* If this is a browser asking what it may send, answer it, which ends the request. */
bool http_site_answer_preflight(struct http_request *, const char *methods);
