#include <inttypes.h>

#include "base/log.h"
#include "schema/suggest.h"
#include "service/call.h"

struct reply
reply_ok(const struct json *body)
{
	return (struct reply){ .body = body };
}

static struct reply
text_error(struct call *call, const char *text, bool is_denial)
{
	return (struct reply){ .text = arena_printf(call->arena, "Error: %s", text),
		.is_error = true,
		.is_denial = is_denial };
}

struct reply
reply_error(struct call *call, const char *format, ...)
{
	const char *text;
	va_list args;

	va_start(args, format);
	text = arena_vprintf(call->arena, format, args);
	va_end(args);
	return text_error(call, text, false);
}

struct reply
reply_denied(struct call *call, const char *format, ...)
{
	const char *text;
	va_list args;

	va_start(args, format);
	text = arena_vprintf(call->arena, format, args);
	va_end(args);
	return text_error(call, text, true);
}

struct reply
reply_typed_error(struct call *call, const char *type, const char *format, ...)
{
	struct json *body = json_new_object(call->arena);
	va_list args;

	va_start(args, format);
	json_put_cstr(body, "error", arena_vprintf(call->arena, format, args));
	va_end(args);
	json_put_cstr(body, "error_type", type);
	json_put_cstr(
	    body, "timestamp", clock_iso_now(arena_array(call->arena, CLOCK_ISO_SIZE, 1)));
	return (struct reply){ .body = body, .is_error = true };
}

struct json *
reply_chart_error_body(
    struct call *call, const char *type, const char *code, const char *message, const char *details)
{
	struct json *body =
	    json_copy(call->arena, reply_typed_error(call, type, "%s", message).body);

	json_put_cstr(body, "message", message);
	json_put_cstr(body, "details", details);
	json_put_array(body, "suggestions");
	json_put_cstr(body, "error_code", code);
	return body;
}

struct reply
reply_failed(const struct json *body)
{
	return (struct reply){ .body = body,
		.is_error = true,
		.is_denial = json_is_true(json_get(body, "permission_denied")) };
}

struct reply
reply_not_among(
    struct call *call, const char *argument, struct str typed, const struct json *allowed)
{
	const char *nearest = suggest_nearest(call->arena, typed, allowed);

	return reply_error(call, "Invalid parameter in %s: %s must be among %s.%s",
	    call->tool->name, argument, json_text(call->arena, allowed).ptr,
	    nearest != NULL ? arena_printf(call->arena, " Nearest: %s.", nearest) : "");
}

struct reply
reply_check_names(
    struct call *call, const struct json *request, const char *argument, const struct json *allowed)
{
	JSON_FOREACH (name, json_get(request, argument))
		if (!json_lists(allowed, json_str(name->value)))
			return reply_not_among(call, argument, json_str(name->value), allowed);
	return reply_ok(NULL);
}

struct reply
reply_out_of_scope(struct call *call, const char *cause)
{
	return reply_error(
	    call, "Dashboard filter scope refused this call: %s. No query was run.", cause);
}

struct reply
reply_busy(struct call *call)
{
	return reply_error(
	    call, "MCP server busy: too many calls are waiting. Retry in a few seconds.");
}

struct reply
reply_timed_out(struct call *call)
{
	return reply_error(call, "MCP tool timed out after %" PRId64 " seconds.",
	    call->service->options->call_timeout);
}

struct reply
reply_metadata_failure(struct call *call)
{
	const struct metadata *m = call->metadata;

	if (m->error.code == ERROR_INTERRUPTED)
		return reply_timed_out(call);
	if (m->error.code == ERROR_BUSY)
		return reply_busy(call);
	if (m->error.code == ERROR_NO_USER)
		return reply_denied(
		    call, "Permission denied for %s: %s.", call->tool->name, m->error.for_log);
	if (m->error.code == ERROR_ACCESS_UNKNOWN) {
		log_error("hooks is custom, and access cannot be decided: %s", m->error.for_log);
		return reply_error(call,
		    "Datasource error in %s: Superset decides access at this site, and cannot be asked just now.",
		    call->tool->name);
	}
	log_error("cannot use Superset's metadata: %s", m->error.for_log);
	return reply_error(call, "Database error in %s: %s.", call->tool->name,
	    m->error.code == ERROR_UNTRUSTED ? m->error.for_log :
					       "Superset's metadata cannot be used just now");
}

struct reply
reply_gave_up(struct call *call, const struct query_result *result)
{
	switch (result->status) {
	case QUERY_BUSY:
		return reply_busy(call);
	case QUERY_OAUTH_REDIRECT:
		return reply_typed_error(call, "OAuth2Redirect",
		    "The database needs this user's consent. Ask them to authorise at this address, then retry.\n\n%s",
		    result->cause);
	case QUERY_OAUTH_FAILED:
		return reply_typed_error(call, "OAuth2Error",
		    "OAuth2 authentication error: Superset could not sign this user in to the database.");
	default:
		return reply_timed_out(call);
	}
}
