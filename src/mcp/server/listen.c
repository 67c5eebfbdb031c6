/* subscriptions/listen: the stateless revision's long-lived stream of changes. */
#include "mcp/limits.h"
#include "mcp/server/capability.h"
#include "mcp/server/methods.h"
#include "mcp/server/subscriber.h"

static void
release_subscriber(void *subscriber)
{
	mcp_subscriber_fini(subscriber);
}

static bool
send_event(void *req, struct str message)
{
	return mcp_request_send(req, message);
}

static bool
follow_resources(struct mcp_request *req, struct mcp_subscriber *subscriber,
    const struct json *wanted, struct json *honoured)
{
	struct json *followed = json_new_array(req->call.arena);

	if (json_count(wanted) > MCP_MAX_SUBSCRIPTIONS) {
		mcp_request_bad_params(req, MCP_TOO_MANY_SUBSCRIPTIONS);
		return false;
	}
	JSON_FOREACH (item, wanted) {
		struct str uri = json_str(item->value);
		enum mcp_offer offer = mcp_resource_offer(req, uri);

		if (offer == MCP_UNDECIDED) {
			mcp_request_undecided(req);
			return false;
		}
		if (offer == MCP_OFFERED && mcp_subscriber_follow(subscriber, uri))
			json_push(followed, item->value);
	}
	if (json_count(followed) > 0)
		json_put(honoured, "resourceSubscriptions", followed);
	return true;
}

/* Subscribe to the part of the request that can be honoured, and return that part. */
static const struct json *
subscribe_supported(struct mcp_request *req, struct mcp_subscriber *subscriber)
{
	static const char *const keys[] = { [MCP_TOOLS] = "toolsListChanged",
		[MCP_PROMPTS] = "promptsListChanged",
		[MCP_RESOURCES] = "resourcesListChanged" };
	const struct json *wanted = mcp_request_param(req, "notifications");
	const struct json *uris = json_get(wanted, "resourceSubscriptions");
	struct json *honoured = json_new_object(req->call.arena);

	if (!json_is(wanted, JSON_OBJECT) || !(json_is_nothing(uris) || json_is(uris, JSON_ARRAY)))
		return mcp_request_bad_params(req, "params.notifications is missing or malformed");
	for (size_t list = 0; list < nitems(keys); list++) {
		if (json_is_true(json_get(wanted, keys[list])) &&
		    mcp_capability_has(req, MCP_HAS_LIST_CHANGES)) {
			subscriber->lists |= 1U << list;
			json_put_bool(honoured, keys[list], true);
		}
	}
	if (mcp_capability_has(req, MCP_HAS_UPDATES) &&
	    !follow_resources(req, subscriber, uris, honoured))
		return NULL;
	return honoured;
}

static struct json *
tagged_object(const struct mcp_request *req)
{
	struct json *object = json_new_object(req->call.arena);

	json_put(json_put_object(object, "_meta"), MCP_KEY("subscriptionId"), req->message.id);
	return object;
}

/* Stdio has no connection to close, so a cancellation follows the reply. */
static void
end_on_stdio(struct mcp_request *req, struct json *result)
{
	struct json *params = tagged_object(req);

	mcp_methods_stamp(req, result);
	mcp_request_send(req, mcp_message_result(req->call.arena, req->message.id, result));
	json_put(params, "requestId", req->message.id);
	mcp_request_notify(req, "notifications/cancelled", params);
	req->silent = true;
}

struct json *
mcp_method_listen(struct mcp_request *req)
{
	struct mcp_subscriber *subscriber = ARENA_NEW(req->call.arena, struct mcp_subscriber);
	struct json *acknowledgement = tagged_object(req), *result = tagged_object(req);
	const struct json *honoured;

	subscriber->id = req->message.id;
	arena_defer(req->call.arena, release_subscriber, subscriber);
	if ((honoured = subscribe_supported(req, subscriber)) == NULL ||
	    !mcp_request_start_stream(req))
		return NULL;
	json_put(acknowledgement, "notifications", honoured);
	if (mcp_request_notify(req, "notifications/subscriptions/acknowledged", acknowledgement)) {
		mcp_subscriber_attach(
		    subscriber, req->server, (struct mcp_sender){ send_event, req });
		while (mcp_request_wait(req))
			continue;
	}
	if (req->batch->http == NULL)
		end_on_stdio(req, result);
	return result;
}
