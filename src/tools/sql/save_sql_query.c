#include "base/log.h"
#include "schema/display_text.h"
#include "service/links.h"
#include "service/sql/databases.h"
#include "service/sql/saved_queries.h"
#include "service/sql/tables.h"
#include "superset/api/api.h"
#include "superset/store/transaction.h"

/* clang-format off */

/* The limits are the widths of Superset's columns. */
static const struct arg request_fields[] = {
	{ "database_id", ARG_INTEGER, .flags = ARG_REQUIRED },
	{ "label", ARG_STRING, ARG_REQUIRED | ARG_UP_TO(256), .check_text = display_text_check_filled },
	{ "sql", ARG_STRING, ARG_REQUIRED, .check_text = display_text_check_filled },
	{ "schema", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(128), .check_text = display_text_check_verbatim },
	{ "catalog", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(256), .check_text = display_text_check_verbatim },
	{ "description", ARG_STRING, ARG_NULLABLE, .check_text = display_text_check_verbatim },
	{ NULL },
};

/* clang-format on */

static const char *const texts[] = { "label", "sql", "schema", "catalog", "description" };

static bool
is_usable(const struct call *call)
{
	return call->user->options->url != NULL;
}

static struct api_reply
post(struct call *call, int64_t database_id, const struct json *request)
{
	struct api api = { call->metadata->http, call->task, call->arena, call->user };
	struct json *body = json_new_object(call->arena);
	struct api_reply reply;

	json_put_int(body, "db_id", database_id);
	for (size_t i = 0; i < nitems(texts); i++)
		if (args_text(request, texts[i]).len > 0)
			json_put_str(body, texts[i], args_text(request, texts[i]));
	reply = api_write(&api, "POST", "saved_query/", body);
	transaction_after_write(call->metadata, true);
	return reply;
}

/* Superset's own words may quote the SQL, so the log gets only the status of its answer. */
static struct reply
refusal_of(struct call *call, const struct api_reply *sent)
{
	bool is_unsaved =
	    sent->error.code == ERROR_SUPERSET_UNREACHED || sent->http_status / 100 == 4;

	if (sent->error.code == ERROR_DENIED)
		return reply_denied(
		    call, "Permission denied: Superset does not let this user save queries.");
	if (sent->http_status != 0)
		log_error("Superset did not confirm a saved query: status %d", sent->http_status);
	else if (sent->error.for_log != NULL)
		log_error("Superset did not confirm a saved query: %s", sent->error.for_log);
	return reply_text_error(call, "Datasource error in %s: %s", call->tool->name,
	    is_unsaved ?
		"Superset refused the query or was not reached, so nothing was saved." :
		"Superset did not confirm the query. Look in list_saved_queries before trying again.");
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct json *out = json_new_object(call->arena);
	const struct visible_database *database;
	struct api_reply sent;
	struct reply refusal;
	int64_t id;

	if (!is_usable(call))
		return reply_text_error(call,
		    "Datasource error in %s: only Superset saves queries, and this server has no"
		    " `url` for it.",
		    call->tool->name);
	if ((database = databases_find(call, request, "database_id", &refusal)) == NULL)
		return refusal;
	refusal = tables_check_place(
	    call, database->stored.id, args_text(request, "catalog"), args_text(request, "schema"));
	if (refusal.is_error)
		return refusal;
	if (!transaction_before_write(call->metadata))
		return reply_metadata_failure(call);
	sent = post(call, database->stored.id, request);
	if (sent.error.code != ERROR_NONE || !json_to_int(json_get(sent.body, "id"), &id))
		return refusal_of(call, &sent);
	call_note(call, "saved_query", id);

	json_put_int(out, "id", id);
	json_put_int(out, "database_id", database->stored.id);
	for (size_t i = 0; i < nitems(texts); i++)
		json_put_str(out, texts[i], args_text(request, texts[i]));
	json_put_cstr(out, "url", link_to_saved_query(call->arena, call->user, id));
	saved_queries_put_warnings(out, database);
	return reply_ok(out);
}

const struct tool tool_save_sql_query = {
	.name = "save_sql_query",
	.title = "Save a query",
	.description = "Add SQL to this user's saved queries in SQL Lab, and get a link to it."
		       " Nothing is run.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "SavedQuery",
	.writes = WRITES_OBJECTS,
	.identity_fields = WORDS("id", "url"),
	.is_unlisted = true,
	.is_usable = is_usable,
	.run = run,
};
