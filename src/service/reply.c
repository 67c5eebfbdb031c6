#include "base/uuid.h"
#include "schema/suggest.h"
#include "service/call.h"

struct reply
reply_ok(const struct json *body)
{
	return (struct reply){ .body = body };
}

const char *
reply_advise_on_name(
    struct arena *arena, const char *message, struct str identifier, const char *advice)
{
	size_t digits = 0;

	while (digits < identifier.len && identifier.ptr[digits] >= '0' &&
	    identifier.ptr[digits] <= '9')
		digits++;
	if (digits == identifier.len || uuid_is_valid(identifier))
		return message;
	return arena_printf(arena, "%s%s", message, advice);
}

static struct reply
text_error(struct call *call, const char *text, bool is_denial)
{
	return (struct reply){ .text = arena_printf(call->arena, "Error: %s", text),
		.is_error = true,
		.is_denial = is_denial };
}

struct reply
reply_text_error(struct call *call, const char *format, ...)
{
	return text_error(call, FORMAT_ARGS(call->arena, format), false);
}

struct reply
reply_denied(struct call *call, const char *format, ...)
{
	return text_error(call, FORMAT_ARGS(call->arena, format), true);
}

struct reply
reply_typed_error(struct call *call, const char *type, const char *format, ...)
{
	struct json *body = json_new_object(call->arena);

	json_put_cstr(body, "error", FORMAT_ARGS(call->arena, format));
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
reply_chart_error(struct call *call, const char *type, const char *message)
{
	return reply_failed(reply_chart_error_body(call, type, NULL, message, NULL));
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

	return reply_text_error(call, "Invalid parameter in %s: %s must be among %s.%s",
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
reply_out_of_scope(struct call *call, const char *error)
{
	return reply_text_error(
	    call, "Dashboard filter scope refused this call: %s. No query was run.", error);
}
