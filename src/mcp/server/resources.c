#include "mcp/server/resources.h"
#include "mcp/limits.h"
#include "mcp/server/methods.h"
#include "mcp/server/session.h"
#include "mcp/server/uri_template.h"

static enum mcp_list
list_for(const char *uri)
{
	return str_contains(str_from(uri), "{") ? MCP_TEMPLATES : MCP_RESOURCES;
}

bool
mcp_server_add_resource(struct mcp_server *server, const struct mcp_resource *resource)
{
	enum mcp_list list = list_for(resource->uri);
	struct mcp_entry *entry =
	    mcp_entry_new(list, resource->name, resource->title, resource->description);

	entry->resource = *resource;
	entry->offers = resource->offers;
	entry->release = resource->release;
	entry->data = resource->data;
	entry->key = str_from(resource->uri);
	if (list == MCP_TEMPLATES)
		entry->alias = mcp_uri_template_shape(entry->arena, entry->key);
	json_put_str(entry->listing, list == MCP_TEMPLATES ? "uriTemplate" : "uri", entry->key);
	json_put_given_cstr(entry->listing, "mimeType", resource->mime_type);
	return mcp_registry_add(
	    server, entry, resource->extras, mcp_uri_template_is_valid(entry->key));
}

bool
mcp_server_remove_resource(struct mcp_server *server, const char *uri)
{
	return mcp_registry_remove(server, list_for(uri), str_from(uri));
}

static struct mcp_entry *
find_resource(struct mcp_request *req, struct str uri, const struct json **variables)
{
	struct mcp_entry *best = mcp_registry_find(req->server, MCP_RESOURCES, uri), *entry;

	*variables = json_new_object(req->call.arena);
	if (best != NULL || uri.len > MCP_MAX_URI)
		return best;
	TAILQ_FOREACH (entry, &req->server->lists[MCP_TEMPLATES], link) {
		const struct json *matched;

		if (best != NULL &&
		    mcp_uri_template_rank(entry->key) <= mcp_uri_template_rank(best->key))
			continue;
		if ((matched = mcp_uri_template_match(req->call.arena, entry->key, uri)) != NULL) {
			best = entry;
			*variables = matched;
		}
	}
	return best;
}

static struct json *
not_found(struct mcp_request *req, struct str uri)
{
	struct json *data = json_new_object(req->call.arena);

	json_put_str(data, "uri", uri);
	mcp_request_fail(req, 200,
	    mcp_request_is_stateless(req) ? MCP_INVALID_PARAMS : MCP_NO_SUCH_RESOURCE,
	    "Resource not found");
	req->error.data = data;
	return NULL;
}

/* The resource at `uri', held, if the caller may see it.  Otherwise NULL, with an error. */
static const struct mcp_resource *
claim_resource(struct mcp_request *req, const struct json *uri, const struct json **variables)
{
	const struct mcp_entry *entry;

	if (!json_is(uri, JSON_STRING)) {
		mcp_request_bad_params(req, "A URI must be a string");
		return NULL;
	}
	entry = mcp_request_claim(req, find_resource(req, json_str(uri), variables), "");
	if (entry == NULL && req->error.code == MCP_INVALID_PARAMS)
		not_found(req, json_str(uri));
	if (entry != NULL)
		req->subject = entry->key;
	return entry != NULL ? &entry->resource : NULL;
}

struct json *
mcp_method_read_resource(struct mcp_request *req)
{
	const struct json *uri = mcp_request_param(req, "uri"), *variables, *contents;
	const struct mcp_resource *resource = claim_resource(req, uri, &variables);
	struct json *result = json_new_object(req->call.arena);

	if (resource == NULL ||
	    (contents = resource->read(&req->call, resource, json_str(uri), variables)) == NULL)
		return NULL;
	if (json_count(contents) == 0)
		return not_found(req, json_str(uri));
	json_put(result, "contents", contents);
	return result;
}

enum mcp_offer
mcp_resource_offer(struct mcp_request *req, struct str uri)
{
	const struct json *variables;
	struct mcp_entry *entry = find_resource(req, uri, &variables);

	if (entry == NULL)
		return MCP_WITHHELD;
	return mcp_entry_offer(mcp_entry_hold(entry, req->call.arena), &req->call);
}

struct json *
mcp_method_subscribe(struct mcp_request *req)
{
	const struct json *uri = mcp_request_param(req, "uri"), *variables;

	if (claim_resource(req, uri, &variables) == NULL)
		return NULL;
	if (!mcp_subscriber_follow(&req->batch->session->subscriber, json_str(uri)))
		return mcp_request_bad_params(req, MCP_TOO_MANY_SUBSCRIPTIONS);
	return json_new_object(req->call.arena);
}

struct json *
mcp_method_unsubscribe(struct mcp_request *req)
{
	const struct json *uri = mcp_request_param(req, "uri");

	if (!json_is(uri, JSON_STRING))
		return mcp_request_bad_params(req, "A URI must be a string");
	mcp_subscriber_forget(&req->batch->session->subscriber, json_str(uri));
	return json_new_object(req->call.arena);
}
