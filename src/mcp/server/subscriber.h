/* A client that wants to hear of changed lists and resources: a session, or one open stream. */
#pragma once

#include "mcp/limits.h"
#include "mcp/server/request.h"

#define MCP_TOO_MANY_SUBSCRIPTIONS "Too many subscriptions to resources"

struct mcp_subscriber {
	LIST_ENTRY(mcp_subscriber) link;
	struct mcp_sender sender; /* without `send' while detached */
	const struct json *id; /* of the request that opened the stream; NULL in a session */
	unsigned lists; /* a bit for each enum mcp_list */
	char *uris[MCP_MAX_SUBSCRIPTIONS + 1]; /* of the resources that it follows; then NULL */
	size_t uri_count;
};

/* A subscriber is notified only while attached.  Both calls may be repeated. */
void mcp_subscriber_attach(struct mcp_subscriber *, struct mcp_server *, struct mcp_sender);
void mcp_subscriber_detach(struct mcp_subscriber *);
void mcp_subscriber_fini(struct mcp_subscriber *);

/* False if the subscriber follows too many already. */
bool mcp_subscriber_follow(struct mcp_subscriber *, struct str uri);
void mcp_subscriber_forget(struct mcp_subscriber *, struct str uri);

/* `lists' has a bit for each list that has changed. */
void mcp_subscribers_announce(struct mcp_server *, unsigned lists);
