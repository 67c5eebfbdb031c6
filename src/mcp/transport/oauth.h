/* How clients learn where to get a token: the resource's metadata (RFC 9728), and challenges. */
#pragma once

#include "mcp/transport/transport.h"

/* All of it is built once, from configuration, and never from a request's headers. */
struct mcp_oauth {
	const char *origin, *resource;
	const char *issuer; /* NULL unless the program is one itself */
	struct str path; /* of the endpoint, as clients reach it */
	struct str metadata; /* JSON text; absent without an issuer */
	struct str metadata_url, scopes; /* as challenges give them */
};

/* The issuer of a program that is its own: the endpoint's URL without /mcp, or else its origin. */
const char *mcp_oauth_own_issuer(struct arena *, const char *url);

/* `url' is the endpoint's own.  Returns NULL, or a constant that says what is wrong. */
const char *mcp_oauth_init(
    struct mcp_oauth *, struct arena *, const struct mcp_http_options *, const char *url);

/*
 * The value of WWW-Authenticate.  It asks for the usual scopes, and for one of the `wanted' if
 * they have none of those.  `error' and `wanted' may be NULL.
 */
const char *mcp_oauth_challenge(
    const struct mcp_oauth *, struct arena *, const char *error, const char *const *wanted);

/* Whether the metadata is to be found at `path'. */
bool mcp_oauth_serves(const struct mcp_oauth *, struct str path);
