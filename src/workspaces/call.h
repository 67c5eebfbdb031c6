/* One request, and the member as whom it runs.  Membership is read afresh for each. */
#pragma once

#include "mcp/server/server.h"
#include "workspaces/service.h"

struct ws_call {
	struct ws_service *service;
	struct mcp_call *request;
	struct arena *arena;
	struct ws_store *store;
	struct ws_failure *failure; /* the store's */
	const struct ws_tool *tool; /* of a tools/call */

	struct identity identity; /* for its scopes */
	const char *organization;
	const char *user; /* NULL until a gateway has named one */
	struct str email;
	bool is_admin;
};

/* The admit hook of a server whose context is a service.  The request's caller is then a call. */
enum mcp_admission call_admit(struct mcp_call *);

/* False, with the failure set and a 403 on HTTP, unless the credential's scopes allow it. */
bool call_check_scope(struct ws_call *, const char *resource, const char *action);

/*
 * Behind facetd, many people share one credential.  So a call on someone's behalf needs
 * their own credential or a gateway's, and runs as them.  False, with the failure set, if it
 * cannot.
 */
bool call_resolve_user(struct ws_call *);
