/* The owner's part: finding a server's era, reading its lists, and closing. */
#include <sys/param.h>

#include "mcp/client/backend.h"

/* A program that is silent for this long is taken to await a handshake. */
#define DISCOVERY_MS 2000

#define MAX_PAGES 1000
#define MAX_ITEMS 10000
#define MAX_LIST_BYTES ((size_t)16 << 20)

enum list_kind {
	TOOLS,
	PROMPTS,
	RESOURCES,
};

static const struct {
	const char *capability, *subscription;
} features[] = {
	[TOOLS] = { "tools", "toolsListChanged" },
	[PROMPTS] = { "prompts", "promptsListChanged" },
	[RESOURCES] = { "resources", "resourcesListChanged" },
};

static const struct list {
	enum list_kind feature;
	const char *method, *key;
} lists[] = {
	{ TOOLS, "tools/list", "tools" },
	{ PROMPTS, "prompts/list", "prompts" },
	{ RESOURCES, "resources/list", "resources" },
	{ RESOURCES, "resources/templates/list", "resourceTemplates" },
};

static struct mcp_reply
ask(struct mcp_client *client, struct arena *arena, const char *method, const struct json *params,
    int64_t until)
{
	return mcp_client_request(client, client->owner, arena,
	    &(struct mcp_outgoing_request){ .method = method, .params = params, .until = until });
}

static const char *
refusal(struct arena *arena, const char *method, const struct mcp_reply *reply)
{
	if (reply->error != NULL)
		return reply->error;
	return arena_printf(
	    arena, "refused %s with error %lld", method, (long long)mcp_reply_code(reply));
}

/* The result, if the server is of the stateless era. */
static const struct json *
discover(struct mcp_client *client, struct arena *arena, int64_t until)
{
	const struct json *result;

	client->revision = MCP_STATELESS;
	result = ask(client, arena, "server/discover", NULL, until).result;
	return json_lists(json_get(result, "supportedVersions"),
		   str_from(mcp_revision_names[MCP_STATELESS])) ?
	    result :
	    NULL;
}

static struct mcp_reply
initialize(struct mcp_client *client, struct arena *arena, int64_t until)
{
	struct json *params = json_new_object(arena);
	struct mcp_reply reply;

	client->revision = MCP_LAST_HANDSHAKE;
	json_put(params, "clientInfo", json_literal(arena, MCP_CLIENT_INFO));
	json_put_cstr(params, "protocolVersion", mcp_revision_names[client->revision]);
	json_put_object(params, "capabilities");
	if ((reply = ask(client, arena, "initialize", params, until)).result == NULL)
		return reply;
	if (!mcp_revision_parse(json_get_str(reply.result, "protocolVersion"), &client->revision) ||
	    client->revision > MCP_LAST_HANDSHAKE)
		return (struct mcp_reply){ .error = "speaks an unknown revision of MCP" };
	client->backend->send(client, client->owner,
	    mcp_message_request(arena, NULL, "notifications/initialized", NULL));
	return reply;
}

/* What the server says of itself; or NULL, and the client has failed. */
static const struct json *
negotiate(struct mcp_client *client, struct arena *arena, int64_t until)
{
	int64_t patience = client->backend->is_http ? until : MIN(until, clock_ms() + DISCOVERY_MS);
	const struct json *result;
	struct mcp_reply reply;

	if (!client->skips_discovery && (result = discover(client, arena, patience)) != NULL)
		return result;
	if ((reply = initialize(client, arena, until)).result != NULL)
		return reply.result;

	/* It may be stateless after all, and have been slow to start. */
	if (reply.rpc_error != NULL && (result = discover(client, arena, until)) != NULL)
		return result;
	mcp_client_fail(client,
	    clock_ms() >= until - DISCOVERY_MS ? "did not finish starting in time" :
						 refusal(arena, "initialize", &reply));
	return NULL;
}

static void
take_capabilities(struct mcp_client *client, struct arena *arena, const struct json *capabilities)
{
	struct json *params = json_new_object(arena),
		    *wanted = json_put_object(params, "notifications");

	client->features = 0;
	for (size_t i = 0; i < nitems(features); i++) {
		const struct json *capability = json_get(capabilities, features[i].capability);

		if (!json_is_nothing(capability))
			client->features |= 1U << i;
		if (json_is_true(json_get(capability, "listChanged")))
			json_put_bool(wanted, features[i].subscription, true);
	}
	if (json_count(wanted) > 0)
		client->backend->listen(client,
		    client->revision >= MCP_STATELESS ?
			mcp_client_compose(client, arena, "subscriptions/listen", params) :
			STR_NONE);
}

bool
mcp_client_open(struct mcp_client *client, struct task *owner, int64_t until)
{
	struct arena *arena = arena_new();
	const struct json *greeting;

	client->owner = owner;
	client->error[0] = '\0';
	client->noise = 0;
	client->backend->connect(client);
	if ((greeting = negotiate(client, arena, until)) != NULL && client->error[0] == '\0') {
		client->is_open = true;
		take_capabilities(client, arena, json_get(greeting, "capabilities"));
	} else if (!client->backend->is_http) {
		/* Some older programs die of any request before the handshake. */
		client->skips_discovery = !client->skips_discovery;
	}
	arena_free(arena);
	return client->is_open;
}

const char *
mcp_client_close(struct mcp_client *client, struct arena *arena)
{
	bool has_failed = client->error[0] != '\0' && !task_is_cancelled(client->owner);
	const char *detail;

	mcp_client_fail(client, "was stopped");
	detail = client->backend->disconnect(client, arena, has_failed);
	client->is_open = false;
	client->owner = NULL;
	return arena_printf(arena, detail != NULL ? "%s (%s)" : "%s%s", client->error,
	    detail != NULL ? detail : "");
}

/* Returns NULL, or the error. */
static const char *
read_list(struct mcp_client *client, const struct list *list, struct json *items, int64_t until)
{
	struct arena *arena = json_arena(items);
	struct json *params = json_new_object(arena);
	size_t bytes = 0;

	for (int page = 0; page < MAX_PAGES; page++) {
		struct mcp_reply reply = ask(client, arena, list->method, params, until);
		const struct json *found = json_get(reply.result, list->key);
		const struct json *cursor = json_get(reply.result, "nextCursor");

		/* Many servers of resources know nothing of templates. */
		if (page == 0 && mcp_reply_code(&reply) == MCP_NO_SUCH_METHOD)
			return NULL;
		if (reply.result == NULL)
			return refusal(arena, list->method, &reply);
		if (!json_is(found, JSON_ARRAY))
			return arena_printf(arena, "answered %s without a list", list->method);
		json_append(items, found);
		if ((bytes += json_size(reply.result)) > MAX_LIST_BYTES ||
		    json_count(items) > MAX_ITEMS)
			break;
		if (json_str(cursor).len == 0)
			return NULL;
		json_put(params, "cursor", cursor);
	}
	return arena_printf(arena, "answered %s with more than %d pages, %d items or %zu MiB",
	    list->method, MAX_PAGES, MAX_ITEMS, MAX_LIST_BYTES >> 20);
}

const struct json *
mcp_client_list(struct mcp_client *client, struct arena *arena, int64_t until, const char **error)
{
	struct json *all = json_new_object(arena);

	for (size_t i = 0; i < nitems(lists); i++) {
		struct json *items = json_put_array(all, lists[i].key);

		if ((client->features & 1U << lists[i].feature) != 0 &&
		    (*error = read_list(client, &lists[i], items, until)) != NULL)
			return NULL;
	}
	return all;
}
