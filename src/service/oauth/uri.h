/* The URIs that a client gives: its redirects, its document, and the resource that it wants. */
#pragma once

#include "base/json.h"

#define OAUTH_URI_MAX_BYTES 512

enum oauth_redirect_kind {
	OAUTH_REDIRECT_REFUSED,
	OAUTH_REDIRECT_WEB, /* HTTPS */
	OAUTH_REDIRECT_LOOPBACK,
	OAUTH_REDIRECT_APP, /* a private-use scheme */
};

enum oauth_redirect_kind oauth_redirect_kind(struct arena *, struct str uri);

/* Whether it is allowed, and is one of these exactly.  On loopback any port does, and "" is "/". */
bool oauth_redirect_is_listed(struct arena *, const struct json *registered, struct str);

/* For people: an allowed redirect's host and port, or else its scheme and a colon. */
const char *oauth_redirect_destination(struct arena *, struct str);

/* Whether a client ID is meant as the URL of a document, and whether it may be fetched. */
bool oauth_names_document(struct str client_id);
bool oauth_is_document_url(struct arena *, struct str client_id);

/* Clients differ in final slashes, and in the letter case of the origin. */
bool oauth_is_same_resource(struct str asked, const char *resource);
