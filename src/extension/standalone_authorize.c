#include "extension/standalone_authorize.h"

enum mcp_admission
standalone_admit(struct mcp_call *request)
{
	const struct standalone_sign_in *sign_in = request->host;
	struct identity *identity = ARENA_NEW(request->arena, struct identity);
	enum mcp_admission admission = MCP_ADMITTED;

	if (sign_in->local_user != NULL)
		identity->name = str_from(sign_in->local_user);
	else if (sign_in->auth == NULL)
		return MCP_ADMITTED;
	else
		admission = auth_identify(
		    sign_in->auth, request->task, request->arena, request->token, identity);
	if (admission != MCP_ADMITTED)
		return admission;
	request->principal = request->actor = identity->name;
	request->caller = identity;
	return MCP_ADMITTED;
}

/* In the daemon a token without scopes is limited by its user's roles.  Here nothing would. */
static bool
is_permitted(const struct mcp_call *request, const struct extension_item *item)
{
	const struct standalone_sign_in *sign_in = request->host;
	const struct identity *identity = request->caller;
	const char *action = extension_item_action(item);

	if (identity == NULL)
		return item->is_public;
	if (action == NULL || sign_in->local_user != NULL)
		return true;
	return (identity->scopes != NULL || item->class_name == NULL) &&
	    identity_may(identity, item->class_name, action);
}

static enum mcp_offer
offers(struct mcp_call *request, const struct extension_item *item)
{
	return is_permitted(request, item) ? MCP_OFFERED : MCP_WITHHELD;
}

static const struct json *
describe(struct arena *arena, const struct identity *identity)
{
	struct json *caller = json_new_object(arena);

	json_put(caller, "id", NULL);
	json_put_str(caller, "username", identity->name);
	json_put(caller, "email", NULL);
	json_put(caller, "first_name", NULL);
	json_put(caller, "last_name", NULL);
	json_put_array(caller, "roles");
	return caller;
}

static bool
authorize(struct extension_call *call)
{
	struct mcp_call *request = call->request;
	const struct extension_item *item = call->item;

	if (is_permitted(request, item)) {
		if (request->caller != NULL)
			call->caller = describe(request->arena, request->caller);
		return true;
	}
	if (request->caller == NULL) {
		call->error =
		    "Authentication required, and this server was given no key to verify tokens.";
		return false;
	}
	call->error = "Permission denied: the token lacks a scope.";
	mcp_call_lack_scope(request,
	    identity_scopes_for(
		request->arena, request->caller, item->class_name, extension_item_action(item)));
	return false;
}

const struct extension_authorizer standalone_authorizer = { .offers = offers,
	.authorize = authorize };
