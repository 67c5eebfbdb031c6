#include <ctype.h>

#include "extension/standalone_gate.h"

enum mcp_admission
standalone_gate_admit(struct mcp_call *request)
{
	const struct standalone_door *door = request->host;
	struct identity *identity = ARENA_NEW(request->arena, struct identity);

	if (door->local_user != NULL)
		identity->name = str_from(door->local_user);
	else if (door->auth == NULL)
		return MCP_ADMITTED;
	else if (auth_identify(door->auth, request->task, request->arena, request->token,
		     identity) != AUTH_ACCEPTED)
		return request->token.ptr == NULL ? MCP_NO_TOKEN : MCP_BAD_TOKEN;
	request->principal = request->actor = identity->name;
	request->caller = identity;
	return MCP_ADMITTED;
}

/* In the daemon a token without scopes is limited by its user's roles.  Here nothing would. */
static bool
is_permitted(const struct mcp_call *request, const struct offer *offer)
{
	const struct standalone_door *door = request->host;
	const struct identity *identity = request->caller;
	char *resource;

	if (identity == NULL)
		return offer->is_public;
	if (offer->class_name == NULL || door->local_user != NULL)
		return true;
	resource = arena_cstr(request->arena, str_from(offer->class_name));
	resource[0] = (char)tolower((unsigned char)resource[0]);
	return identity->scopes != NULL && identity_may(identity, resource, offer->method);
}

static enum mcp_offer
offers(struct mcp_call *request, const struct offer *offer)
{
	return is_permitted(request, offer) ? MCP_OFFERED : MCP_WITHHELD;
}

static const struct json *
describe(struct arena *arena, const struct identity *identity)
{
	struct json *caller = json_object(arena);

	json_put(caller, "id", NULL);
	json_put_str(caller, "username", identity->name);
	json_put(caller, "email", NULL);
	json_put(caller, "first_name", NULL);
	json_put(caller, "last_name", NULL);
	json_put_array(caller, "roles");
	return caller;
}

static bool
admits(struct errand *errand)
{
	const struct mcp_call *request = errand->request;

	if (!is_permitted(request, errand->offer)) {
		errand->fault = request->caller == NULL ?
		    "Authentication required, and this server was given no key to verify tokens." :
		    arena_printf(request->arena, "Permission denied: no scope grants can_%s on %s.",
			errand->offer->method, errand->offer->class_name);
		return false;
	}
	if (request->caller != NULL)
		errand->caller = describe(request->arena, request->caller);
	return true;
}

const struct shelf_gate standalone_gate = { .offers = offers, .admits = admits };
