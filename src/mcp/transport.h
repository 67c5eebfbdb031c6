/* The two ways to reach an MCP server.  Free a transport only after task_cancel_all(). */
#pragma once

#include "mcp/server.h"

/* The lists end with NULL, and may be NULL. */
struct mcp_http_options {
	const char *listen; /* HOST:PORT or [HOST]:PORT; port 0 takes any free one */
	const char *public_url; /* of the endpoint, as clients reach it; NULL to use `listen' */
	const char *const *allowed_origins;
	const char *const *allowed_hosts;
	const char *issuer; /* the authorization server to advertise, or NULL */
	const char *const *scopes; /* those that every token needs */
	int64_t idle_timeout_ms; /* of a silent connection; 0 for the default */
};

struct http_request;
struct mcp_http;

/*
 * Serve /mcp, /health and, given an issuer, the OAuth resource metadata.  Borrows
 * what the options point to.  On failure: NULL, and `*cause' in the arena.
 */
struct mcp_http *mcp_http_new(
    struct mcp_server *, const struct mcp_http_options *, struct arena *, const char **cause);
void mcp_http_free(struct mcp_http *);

/* Offer it each request for another path.  It returns whether it has taken the request. */
void mcp_http_add_pages(struct mcp_http *, bool (*serve)(struct http_request *, void *), void *arg);

/* Serve a second server at /public/mcp. */
void mcp_http_add_public(struct mcp_http *, struct mcp_server *);

/* The address that was bound, as HOST:PORT. */
const char *mcp_http_address(const struct mcp_http *);

struct mcp_stdio;

/*
 * Serve standard input and output, on a REACTOR_ANY_FILE.  That is stopped once
 * input has ended and all of it is answered, or when nothing reads the output.
 */
struct mcp_stdio *mcp_stdio_new(struct mcp_server *);
void mcp_stdio_free(struct mcp_stdio *);
