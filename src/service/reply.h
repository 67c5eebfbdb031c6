/* What a tool answers.  No error holds SQL, a driver's words or a secret. */
#pragma once

#include "base/json.h"

struct call;

struct reply {
	const struct json *body; /* or else `text' */
	const char *text;
	struct str printed; /* json_text() of the body, in a reply from call_run() */
	bool is_error;
	bool is_denial; /* the error is that the caller lacks a permission; for the audit log */
	struct json *relayed; /* in place of the fields above: another tool's whole result */
};

struct reply reply_ok(const struct json *body);

/* Plain text, after "Error: ". */
struct reply reply_text_error(struct call *, const char *format, ...) PRINTF_LIKE(2, 3);

/* Like reply_text_error(), for a caller who lacks a permission.  Start with "Permission denied". */
struct reply reply_denied(struct call *, const char *format, ...) PRINTF_LIKE(2, 3);

/* An error that agents tell apart by its type: {error, error_type, timestamp}. */
struct reply reply_typed_error(struct call *, const char *type, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* A chart tool's error, or its body alone.  `code' and `details' may be NULL. */
struct reply reply_chart_error(struct call *, const char *type, const char *message);
struct json *reply_chart_error_body(
    struct call *, const char *type, const char *code, const char *message, const char *details);

/* An error with a body of the tool's own making.  Its `permission_denied' marks a denial. */
struct reply reply_failed(const struct json *body);

/* Says what the argument may be, and which of that is nearest to what was typed. */
struct reply reply_not_among(
    struct call *, const char *argument, struct str typed, const struct json *allowed);

/* reply_not_among() if the request's list of that name has any other name; else no error. */
struct reply reply_check_names(
    struct call *, const struct json *request, const char *argument, const struct json *allowed);

/* These follow "not found" where a title is no identifier.  They never depend on what exists. */
#define REPLY_SEND(keys) " Send its " keys "; `search` finds them from any words."
#define REPLY_SEND_DASHBOARD REPLY_SEND("ID, UUID, slug or URL")
#define REPLY_SEND_KEY REPLY_SEND("ID, UUID or URL")
#define REPLY_SEND_ID REPLY_SEND("ID or URL")

/* The message, with one of those after it unless the identifier is empty, an ID or a UUID. */
const char *reply_advise_on_name(
    struct arena *, const char *message, struct str identifier, const char *advice);

#define REPLY_RESTRICTED "This user may not see Superset's datasets, columns or SQL."

struct reply reply_out_of_scope(struct call *, const char *error);
