/* The tools that list an organization's people and their machines. */
#include "workspaces/tool.h"

/* clang-format off */

static const char members_sql[] =
	"SELECT coalesce(json_agg(json_build_object('id', user_id, 'name', name, 'email', email,"
	"  'image', image, 'role', role) ORDER BY place, user_id), '[]')"
	" FROM (SELECT *, coalesce(name_folded, email_folded) AS place FROM colleagues"
	"  WHERE organization_id = $1 AND ($2::text IS NULL OR name_folded LIKE $2 OR email_folded LIKE $2)"
	"  ORDER BY place, user_id LIMIT $3 OFFSET $4) AS page";

static const char members_output[] = OUT_OBJECT(OUT_LIST("members", OUT_OBJECT(
	OUT_TEXT("id") "," OUT_MAYBE("name") "," OUT_TEXT("email") "," OUT_MAYBE("image") ","
	OUT_TEXT("role"))) "," OUT_PAGING);

static const char devices_sql[] =
	"SELECT json_build_object('devices', coalesce(json_agg(json_build_object("
	"  'deviceId', d.device_id, 'deviceName', d.name, 'deviceType', d.type,"
	"  'lastSeenAt'," SQL_TIME("d.last_seen_at") ", 'ownerId', u.id, 'ownerName', u.name,"
	"  'ownerEmail', u.email, 'isOnline', is_online) ORDER BY d.last_seen_at DESC, d.id), '[]'))"
	" FROM (SELECT *," SQL_IS_ONLINE " AS is_online FROM devices d WHERE organization_id = $1) AS d"
	" JOIN users u ON u.id = d.user_id WHERE is_online OR $2";

static const char devices_output[] = OUT_OBJECT(OUT_LIST("devices", OUT_OBJECT(
	OUT_TEXT("deviceId") "," OUT_MAYBE("deviceName") "," OUT_TEXT("deviceType") ","
	OUT_TEXT("lastSeenAt") "," OUT_TEXT("ownerId") "," OUT_MAYBE("ownerName") ","
	OUT_TEXT("ownerEmail") "," OUT_FIELD("isOnline", "boolean"))));

/* clang-format on */

static const struct json *
list_members(struct ws_call *call, const struct json *args)
{
	const char *pattern = store_pattern(call->arena, json_get(args, "search"));

	return page_of(call->arena, "members",
	    store_ask(call->store,
		STATEMENT(members_sql, call->organization, pattern, page_limit(call->arena, args),
		    page_offset(call->arena, args))),
	    args);
}

static const struct arg members_args[] = {
	{ .name = "search",
	    ARG_TEXT(0, 500, 0),
	    .description = "Literal text in the name or email address, in any case." },
	ARG_PAGING,
	{ 0 },
};

const struct ws_tool tool_list_members = {
	.name = "list_members",
	.title = "List members",
	.description =
	    "List the organization's members by name. Each id can be a task's assigneeId.",
	.args = members_args,
	.output_schema = members_output,
	.resource = "member",
	.run = list_members,
};

static const struct json *
list_devices(struct ws_call *call, const struct json *args)
{
	return store_ask(call->store,
	    STATEMENT(devices_sql, call->organization,
		json_is_true(json_get(args, "includeOffline")) ? "true" : "false"));
}

const struct ws_tool tool_list_devices = {
	.name = "list_devices",
	.title = "List devices",
	.description = "List the organization's devices that are online, or all of them. Only its"
		       " owner can use a device.",
	.args = (const struct arg[]){ { .name = "includeOffline", .type = ARG_BOOLEAN }, { 0 } },
	.output_schema = devices_output,
	.resource = "device",
	.run = list_devices,
};
