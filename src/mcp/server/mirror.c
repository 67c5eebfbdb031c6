#include "mcp/server/mirror.h"
#include "base/base64.h"
#include "base/decimal.h"

#define TOKEN_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"
#define WRAPPER_START "=?base64?"
#define WRAPPER_END "?="

/* The way from the arguments to a value, last step first. */
struct mirror_path {
	const struct mirror_path *parent;
	struct str key;
};

struct mcp_mirror {
	const struct mcp_mirror *next;
	const char *header;
	const struct mirror_path *path;
};

static bool
add_mirror(struct arena *arena, const struct json *schema, const struct mirror_path *path,
    const struct mcp_mirror **mirrors)
{
	static const char *const types[] = { "string", "integer", "boolean", NULL };
	struct str name = json_str(json_get(schema, "x-mcp-header"));
	struct mcp_mirror *mirror = ARENA_NEW(arena, struct mcp_mirror);

	if (name.len == 0 || str_trim(name, TOKEN_BYTES).len > 0 ||
	    str_index(json_str(json_get(schema, "type")), types) < 0)
		return false;
	*mirror = (struct mcp_mirror){ *mirrors,
		arena_printf(arena, "Mcp-Param-%.*s", STR_ARG(name)), path };
	for (const struct mcp_mirror *other = *mirrors; other != NULL; other = other->next)
		if (str_is_nocase(str_from(other->header), mirror->header))
			return false;
	*mirrors = mirror;
	return true;
}

static bool
holds_mark(const struct json *value)
{
	JSON_FOREACH (member, value)
		if (holds_mark(member->value))
			return true;
	return json_is(json_get(value, "x-mcp-header"), JSON_STRING);
}

static bool
collect(struct arena *arena, const struct json *schema, const struct mirror_path *path,
    const struct mcp_mirror **mirrors)
{
	if (json_get(schema, "x-mcp-header") != NULL && !add_mirror(arena, schema, path, mirrors))
		return false;
	JSON_FOREACH (keyword, schema)
		if (!str_is(keyword->key, "properties") && holds_mark(keyword->value))
			return false;
	JSON_FOREACH (property, json_get(schema, "properties")) {
		struct mirror_path *step = ARENA_NEW(arena, struct mirror_path);

		*step = (struct mirror_path){ path, property->key };
		if (!collect(arena, property->value, step, mirrors))
			return false;
	}
	return true;
}

bool
mcp_mirror_collect(
    struct arena *arena, const struct json *schema, const struct mcp_mirror **mirrors)
{
	return collect(arena, schema, NULL, mirrors);
}

static bool
mismatch(struct mcp_request *req, const char *header)
{
	mcp_request_fail(req, 400, MCP_HEADER_MISMATCH,
	    arena_printf(
		req->call.arena, "The %s header is missing, malformed or unlike the body", header));
	return false;
}

static bool
check_plain(struct mcp_request *req, const char *header, struct str expected)
{
	struct str value;

	return (mcp_call_header(&req->call, header, &value) == 1 && str_eq(value, expected)) ||
	    mismatch(req, header);
}

static bool
unwrap(struct arena *arena, struct str *text)
{
	size_t start = sizeof(WRAPPER_START) - 1, end = sizeof(WRAPPER_END) - 1;

	if (text->len < start + end || !str_starts(*text, WRAPPER_START) ||
	    !str_ends(*text, WRAPPER_END))
		return str_is_ascii(*text);
	return base64_decode(arena, str_slice(*text, start, text->len - end), BASE64_PADDED, text);
}

static bool
spells(struct arena *arena, struct str text, const struct json *value)
{
	struct decimal a, b;

	if (json_kind(value) == JSON_BOOL)
		return str_is(text, json_is_true(value) ? "true" : "false");
	if (json_kind(value) == JSON_NUMBER)
		return decimal_parse(arena, text, &a) &&
		    decimal_parse(arena, json_scalar_text(value), &b) && decimal_cmp(&a, &b) == 0;
	return json_kind(value) == JSON_STRING && str_eq(text, json_scalar_text(value));
}

static bool
check_value(struct mcp_request *req, const char *header, const struct json *value)
{
	struct str text;
	size_t count = mcp_call_header(&req->call, header, &text);

	if (json_is_nothing(value))
		return count == 0 || mismatch(req, header);
	return (count == 1 && unwrap(req->call.arena, &text) &&
		   spells(req->call.arena, text, value)) ||
	    mismatch(req, header);
}

static const struct json *
follow(const struct json *arguments, const struct mirror_path *path)
{
	return path != NULL ? json_find(follow(arguments, path->parent), path->key) : arguments;
}

static bool
check_arguments(struct mcp_request *req)
{
	const struct json *arguments = mcp_request_param(req, "arguments");
	const struct mcp_entry *tool =
	    mcp_registry_find(req->server, MCP_TOOLS, json_str(mcp_request_param(req, "name")));

	for (const struct mcp_mirror *mirror = tool != NULL ? tool->mirrors : NULL; mirror != NULL;
	     mirror = mirror->next)
		if (!check_value(req, mirror->header, follow(arguments, mirror->path)))
			return false;
	return true;
}

bool
mcp_mirror_check_version(struct mcp_request *req, struct str version)
{
	return req->batch->http == NULL || check_plain(req, "MCP-Protocol-Version", version);
}

bool
mcp_mirror_check(struct mcp_request *req, const char *subject)
{
	if (req->batch->http == NULL)
		return true;
	return check_plain(req, "Mcp-Method", req->message.method) &&
	    (subject == NULL || check_value(req, "Mcp-Name", mcp_request_param(req, subject))) &&
	    (!str_is(req->message.method, "tools/call") || check_arguments(req));
}
