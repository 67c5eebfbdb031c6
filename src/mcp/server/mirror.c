#include "mcp/server/mirror.h"
#include "base/base64.h"
#include "base/decimal.h"
#include "base/fold.h"

#define TOKEN_BYTES STR_LETTERS STR_DIGITS "!#$%&'*+-.^_`|~"
#define WRAPPER_START "=?base64?"
#define WRAPPER_END "?="

static bool
holds_mark(const struct json *value)
{
	JSON_FOREACH (member, value)
		if (holds_mark(member->value))
			return true;
	return json_is(json_get(value, "x-mcp-header"), JSON_STRING);
}

/* `seen' has the names of the earlier marks, in lower case. */
static bool
is_valid_mark(const struct json *schema, struct json *seen)
{
	struct str name = json_get_str(schema, "x-mcp-header");
	struct str folded = fold_ascii(json_arena(seen), name);
	bool is_new = json_find(seen, folded) == NULL;

	json_set(seen, folded, NULL);
	return is_new && name.len > 0 && str_trim(name, TOKEN_BYTES).len == 0 &&
	    str_index(json_get_str(schema, "type"), WORDS("string", "integer", "boolean")) >= 0;
}

static bool
has_valid_marks(const struct json *schema, struct json *seen)
{
	if (json_get(schema, "x-mcp-header") != NULL && !is_valid_mark(schema, seen))
		return false;
	JSON_FOREACH (keyword, schema)
		if (!str_is(keyword->key, "properties") && holds_mark(keyword->value))
			return false;
	JSON_FOREACH (property, json_get(schema, "properties"))
		if (!has_valid_marks(property->value, seen))
			return false;
	return true;
}

bool
mcp_mirror_check_schema(struct arena *arena, const struct json *schema)
{
	return has_valid_marks(schema, json_new_object(arena));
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
	return json_is(value, JSON_STRING) && str_eq(text, json_str(value));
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

static bool
check_arguments(struct mcp_request *req)
{
	const struct mcp_entry *entry =
	    mcp_registry_find(req->server, MCP_TOOLS, json_str(mcp_request_param(req, "name")));
	struct json *headers;
	bool matches = true;

	/* A schema that is made from `args' has no marks. */
	if (entry == NULL || entry->tool.input_schema == NULL)
		return true;
	mcp_param_headers(headers = json_new_object(req->call.arena),
	    json_get(entry->listing, "inputSchema"), mcp_request_param(req, "arguments"));
	JSON_FOREACH (header, headers)
		matches &= check_value(req, header->key.ptr, header->value);
	return matches;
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
