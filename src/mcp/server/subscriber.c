#include <stdlib.h>
#include <string.h>

#include "mcp/server/subscriber.h"

void
mcp_subscriber_attach(
    struct mcp_subscriber *subscriber, struct mcp_server *server, struct mcp_sender sender)
{
	mcp_subscriber_detach(subscriber);
	subscriber->sender = sender;
	LIST_INSERT_HEAD(&server->subscribers, subscriber, link);
}

void
mcp_subscriber_detach(struct mcp_subscriber *subscriber)
{
	if (subscriber->sender.send != NULL)
		LIST_REMOVE(subscriber, link);
	subscriber->sender.send = NULL;
}

void
mcp_subscriber_fini(struct mcp_subscriber *subscriber)
{
	mcp_subscriber_detach(subscriber);
	for (size_t i = 0; i < subscriber->uri_count; i++)
		free(subscriber->uris[i]);
}

/* The URI's position, or -1. */
static int
find_subscription(const struct mcp_subscriber *subscriber, struct str uri)
{
	return str_index(uri, (const char *const *)subscriber->uris);
}

bool
mcp_subscriber_follow(struct mcp_subscriber *subscriber, struct str uri)
{
	if (find_subscription(subscriber, uri) >= 0)
		return true;
	if (subscriber->uri_count == MCP_MAX_SUBSCRIPTIONS)
		return false;
	subscriber->uris[subscriber->uri_count++] = must(strndup(uri.ptr, uri.len));
	return true;
}

void
mcp_subscriber_forget(struct mcp_subscriber *subscriber, struct str uri)
{
	int position = find_subscription(subscriber, uri);

	if (position < 0)
		return;
	free(subscriber->uris[position]);
	subscriber->uris[position] = subscriber->uris[--subscriber->uri_count];
	subscriber->uris[subscriber->uri_count] = NULL;
}

static void
notify_subscriber(const struct mcp_subscriber *subscriber, const char *method, struct str uri)
{
	struct arena *scratch = arena_new();
	struct json *params = json_new_object(scratch);

	if (uri.ptr != NULL)
		json_put_str(params, "uri", uri);
	if (subscriber->id != NULL)
		json_put(
		    json_put_object(params, "_meta"), MCP_KEY("subscriptionId"), subscriber->id);
	subscriber->sender.send(subscriber->sender.arg,
	    mcp_message_request(scratch, NULL, method, json_count(params) > 0 ? params : NULL));
	arena_free(scratch);
}

void
mcp_subscribers_announce(struct mcp_server *server, unsigned lists)
{
	static const char *const methods[] = { [MCP_TOOLS] = "notifications/tools/list_changed",
		[MCP_PROMPTS] = "notifications/prompts/list_changed",
		[MCP_RESOURCES] = "notifications/resources/list_changed" };
	const struct mcp_subscriber *subscriber;

	LIST_FOREACH (subscriber, &server->subscribers, link)
		for (size_t list = 0; list < nitems(methods); list++)
			if (lists & subscriber->lists & 1U << list)
				notify_subscriber(subscriber, methods[list], STR_NONE);
}

void
mcp_server_touch_resource(struct mcp_server *server, struct str uri)
{
	const struct mcp_subscriber *subscriber;

	LIST_FOREACH (subscriber, &server->subscribers, link)
		if (find_subscription(subscriber, uri) >= 0)
			notify_subscriber(subscriber, "notifications/resources/updated", uri);
}
