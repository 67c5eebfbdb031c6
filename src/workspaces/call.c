#include "workspaces/call.h"
#include "base/log.h"
#include "base/uuid.h"
#include "workspaces/keys.h"

#define MEMBER " 'user', c.user_id, 'email', c.email, 'isAdmin', c.role IN ('owner', 'admin')"

static const char by_key_sql[] =
    "SELECT json_build_object('organization', k.organization_id, 'key', k.id, 'scopes', k.scopes," MEMBER
    ")"
    " FROM api_keys k LEFT JOIN colleagues c USING (organization_id, user_id)"
    " WHERE k.hash = $1 AND (k.user_id IS NULL OR c.user_id IS NOT NULL)";

static const char by_claims_sql[] =
    "SELECT json_build_object('organization', c.organization_id," MEMBER ") FROM colleagues c"
    " WHERE c.organization_id = $1 AND (c.subject = $2 OR c.subject IS NULL AND c.user_id = $3)"
    " ORDER BY c.subject LIMIT 1";

static const char by_email_sql[] = "SELECT json_build_object(" MEMBER ") FROM colleagues c"
				   " WHERE c.organization_id = $1 AND lower(c.email) = lower($2)";

static const char *
as_id(struct arena *arena, struct str text)
{
	return uuid_is_valid(text) ? arena_cstr(arena, text) : NULL;
}

static void
take_member(struct ws_call *call, const struct json *found)
{
	call->user = json_get_cstr(found, "user");
	call->email = json_get_str(found, "email");
	call->is_admin = json_is_true(json_get(found, "isAdmin"));
	call->request->actor = call->user != NULL ? call->email : STR("a gateway");
}

static enum mcp_admission
take_credential(struct ws_call *call, const struct json *found)
{
	if (found == NULL)
		return MCP_UNVERIFIED;
	if (json_is_nothing(found)) {
		log_rate_limited(LOG_LEVEL_INFO, "a token was refused: it stands for no member");
		return MCP_BAD_TOKEN;
	}
	call->organization = json_get_cstr(found, "organization");
	take_member(call, found);
	call->request->principal = str_printf(call->arena, "%s %s", call->organization,
	    call->user != NULL ? call->user : json_get_cstr(found, "key"));
	call->store->session.user = call->request->principal;
	return MCP_ADMITTED;
}

static enum mcp_admission
admit_key(struct ws_call *call, struct str key)
{
	const char *hash = key_hash(call->arena, key);
	const struct json *found = store_ask(call->store, STATEMENT(by_key_sql, hash));

	call->identity.realm = SCOPE_REALM;
	if (!json_is_nothing(json_get(found, "scopes")))
		call->identity.scopes = json_get(found, "scopes");
	return take_credential(call, found);
}

static enum mcp_admission
admit_jwt(struct ws_call *call, struct str token)
{
	struct identity *who = &call->identity;
	struct arena *arena = call->arena;
	enum mcp_admission admission =
	    auth_identify(call->service->auth, call->request->task, arena, token, who);

	if (admission != MCP_ADMITTED)
		return admission;
	return take_credential(call,
	    store_ask(call->store,
		STATEMENT(by_claims_sql, as_id(arena, json_get_str(who->claims, "organizationId")),
		    arena_cstr(arena, who->name), as_id(arena, who->name))));
}

enum mcp_admission
call_admit(struct mcp_call *request)
{
	struct ws_service *service = request->host;
	struct str token = service->fixed_token.ptr != NULL ? service->fixed_token : request->token;
	struct ws_call *call = ARENA_NEW(request->arena, struct ws_call);
	enum mcp_admission admission;

	*call = (struct ws_call){ .service = service,
		.request = request,
		.arena = request->arena,
		.store = store_new(service->pool, request->task) };
	call->failure = &call->store->failure;
	request->caller = call;
	admission = (str_starts(token, KEY_OF_MEMBER) ? admit_key : admit_jwt)(call, token);
	if (admission == MCP_ADMITTED && !str_starts(request->method, "notifications/"))
		mcp_call_take_turn(request);
	return admission;
}

bool
call_check_scope(struct ws_call *call, const char *resource, const char *action)
{
	if (identity_may(&call->identity, resource, action))
		return true;
	mcp_call_lack_scope(
	    call->request, identity_scopes_for(call->arena, &call->identity, resource, action));
	return fail(call->failure, "forbidden",
	    "The credential lacks the scope " SCOPE_REALM ":%s:%s", resource, action);
}

bool
call_resolve_user(struct ws_call *call)
{
	const struct json *named = mcp_call_meta(call->request, MCP_CALLER_KEY), *found;
	struct str email = json_get_str(named, "email");

	if (named == NULL && call->user != NULL)
		return true;
	if (email.len == 0 || !str_is_text(email))
		return fail(call->failure, "forbidden", "The gateway has not said who is calling");
	found = store_ask(call->store, STATEMENT(by_email_sql, call->organization, email.ptr));
	if (found == NULL)
		return false;
	if (call->user != NULL && !json_has_text(found, "user", call->user))
		return fail(call->failure, "forbidden",
		    "This server was mounted with another person's key; it needs a gateway's");
	if (json_is_nothing(found))
		return fail(call->failure, "forbidden", "No member has your email address");
	take_member(call, found);
	return true;
}
