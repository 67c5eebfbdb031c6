/* The two ways to reach an MCP server.  Free a transport only after task_cancel_all(). */
#pragma once

#include "http/limits.h"
#include "mcp/server/server.h"

/* The lists end with NULL, and may be NULL. */
struct mcp_http_options {
	const char *listen; /* HOST:PORT, [HOST]:PORT or unix:PATH; port 0 takes any free one */
	unsigned socket_mode; /* of a Unix socket; 0 for the default */
	bool shares_port; /* with other processes of this user */
	struct str tls_chain, tls_key; /* PEM text; absent for plain HTTP */
	bool needs_loopback; /* these options are safe only if no other machine can connect */
	const char *public_url; /* of the endpoint, as clients reach it; NULL to use `listen' */
	const char *const *allowed_origins;
	const char *const *allowed_hosts;
	const char *issuer; /* the authorization server to advertise, or NULL */
	bool is_issuer; /* the program is one itself, and is advertised first */
	const char *const *scopes; /* those that clients should ask for */
	struct http_limits limits;
};

struct http_request;
struct mcp_http;
struct mcp_oauth;

/*
 * Serve /mcp, /health and, given an issuer, the OAuth resource metadata.  Borrows
 * what the options point to.  On failure: NULL, and `*cause' in the arena.
 */
struct mcp_http *mcp_http_new(
    struct mcp_server *, const struct mcp_http_options *, struct arena *, const char **cause);
void mcp_http_free(struct mcp_http *);

/*
 * Take all the new options or none, and stop using the old.  Returns NULL, or the cause in the
 * arena.  The socket stays as it is: a changed `listen' is only logged.
 */
const char *mcp_http_reconfigure(
    struct mcp_http *, const struct mcp_http_options *, struct arena *);

/* Tell the log and systemd that it is ready, and serve until the reactor is stopped. */
void mcp_http_serve(struct mcp_http *);

/*
 * Stop accepting, close idle connections and end long-lived streams.  Then serve events until
 * all that is in flight is answered, its time is up, or a signal comes.
 */
void mcp_http_finish(struct mcp_http *, int64_t call_timeout_ms);

/* Offer it each request for another path.  It returns whether it has taken the request. */
void mcp_http_add_pages(struct mcp_http *, bool (*serve)(struct http_request *, void *), void *arg);

/* Serve a second server at /public/mcp. */
void mcp_http_add_public(struct mcp_http *, struct mcp_server *);

/* The URLs that clients are told.  They last until the next mcp_http_reconfigure(). */
const struct mcp_oauth *mcp_http_oauth(const struct mcp_http *);

/* The address that was bound, in the form of `listen'. */
const char *mcp_http_address(const struct mcp_http *);

/* The endpoint at that address, as http[s]://HOST:PORT/mcp; or unix:PATH. */
const char *mcp_http_url(const struct mcp_http *);

/*
 * Serve standard input and output, on a REACTOR_ANY_FILE, and then cancel all tasks.  It ends when
 * all input is answered, when nothing reads the output, or when the reactor is stopped.
 */
void mcp_stdio_serve(struct mcp_server *);
