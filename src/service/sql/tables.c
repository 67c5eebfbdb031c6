#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "base/yield.h"
#include "schema/suggest.h"
#include "service/lists.h"
#include "service/model_schema.h"
#include "service/sql/superset_queue.h"
#include "service/sql/tables.h"

static const struct {
	const char *name;
	struct api_reply (*list)(const struct api *, const struct table_address *, bool afresh);
} levels[] = {
	[LEVEL_CATALOG] = { "catalog", inspect_catalogs },
	[LEVEL_SCHEMA] = { "schema", inspect_schemas },
	[LEVEL_TABLE] = { "table", inspect_tables },
};

bool
tables_are_usable(const struct call *call)
{
	return call->user->options->url != NULL && databases_are_shown(call);
}

static void
fail(struct table_lookup *lookup, const struct api_reply *reply)
{
	struct call *call = lookup->call;
	enum error_code code = reply->error.code;

	if (error_ends_call(code)) {
		lookup->refusal = reply_error(call, &reply->error);
	} else if (code == ERROR_DENIED || code == ERROR_NOT_FOUND) {
		lookup->refusal = reply_denied(call,
		    "Permission denied for %s: Superset does not show this to the user.",
		    call->tool->name);
	} else if (reply->is_too_large) {
		lookup->refusal = reply_typed_error(call, "TooLarge",
		    "Superset's answer is too large to read, as it is for a schema of about %d"
		    " tables. describe_table still takes the name of one of those.",
		    JSON_MAX_OBJECTS);
	} else {
		log_error("cannot inspect database %" PRId64 ": %s", lookup->address.database_id,
		    reply->error.for_log != NULL ? reply->error.for_log : "it has no columns");
		lookup->refusal =
		    reply_typed_error(call, "DatabaseError", "%s The server's log has the details.",
			reply->http_status == 0 || reply->http_status == 502 ||
				reply->http_status == 504 ?
			    "Superset cannot be reached, or did not answer in time. Retry later." :
			    "Superset could not read this from the database.");
	}
}

/* No level means the table itself. */
static struct api_reply
ask(const struct table_lookup *lookup, const enum table_level *level)
{
	const struct call *call = lookup->call;
	struct api_reply reply = { 0 };
	struct user_queue *slot = superset_queue_enter(call, &reply.error);

	if (slot == NULL)
		return reply;
	reply = level != NULL ?
	    levels[*level].list(&lookup->api, &lookup->address, lookup->afresh) :
	    inspect_table(&lookup->api, &lookup->address);
	superset_queue_leave(call, slot);
	return reply;
}

const struct json *
tables_list(struct table_lookup *lookup, enum table_level level)
{
	struct api_reply reply = ask(lookup, &level);

	if (reply.error.code == ERROR_NONE)
		return json_get(reply.body, "result");
	fail(lookup, &reply);
	return NULL;
}

static struct str
name_at(const struct table_address *address, enum table_level level)
{
	return (struct str[]){ address->catalog, address->schema, address->table }[level];
}

bool
tables_confirm(struct table_lookup *lookup, enum table_level level)
{
	struct arena *arena = lookup->call->arena;
	struct str name = name_at(&lookup->address, level);
	const struct json *listed = tables_list(lookup, level);
	struct json *names = json_new_array(arena);

	if (listed == NULL)
		return false;
	JSON_FOREACH (item, listed) {
		yield_at_pass(item->index);
		json_push(
		    names, level == LEVEL_TABLE ? json_get(item->value, "value") : item->value);
	}
	if (json_lists(names, name))
		return true;
	lookup->refusal = reply_typed_error(lookup->call, "not_found",
	    "The %s was not found among those that this user may see%s.", levels[level].name,
	    suggest_names(arena, name, names));
	return false;
}

/* For a missing table Superset gives 404, 500 or no columns, by its release and the driver. */
const struct json *
tables_describe(struct table_lookup *lookup)
{
	struct api_reply reply = ask(lookup, NULL);
	bool may_be_missing =
	    reply.http_status != 0 && !error_ends_call(reply.error.code) && !reply.is_too_large;

	if (reply.error.code == ERROR_NONE && json_count(json_get(reply.body, "columns")) > 0)
		return reply.body;
	if (!may_be_missing ||
	    (tables_confirm(lookup, LEVEL_SCHEMA) && tables_confirm(lookup, LEVEL_TABLE)))
		fail(lookup, &reply);
	return NULL;
}

/* Superset puts a schema or catalog between these marks, and does not escape them. */
#define QUOTES "\"`"

static bool
confirm_unless_plain(struct table_lookup *lookup, enum table_level level)
{
	struct call *call = lookup->call;
	const char *name = arena_cstr(call->arena, name_at(&lookup->address, level));
	bool can_ask = call->user->options->url != NULL;

	if (*name == '\0' ||
	    ((level != LEVEL_CATALOG || !can_ask) &&
		str_is_made_of(name, STR_LETTERS STR_DIGITS "_")))
		return true;
	if (!can_ask) {
		lookup->refusal = reply_text_error(call,
		    "Only Superset can confirm a %s of such a name; set url in [superset].",
		    levels[level].name);
		return false;
	}
	if (!tables_confirm(lookup, level))
		return false;
	if (level == LEVEL_TABLE || strpbrk(name, QUOTES) == NULL)
		return true;
	lookup->refusal = reply_typed_error(call, "InvalidRequest",
	    "Superset cannot safely use a %s whose name has a double quote or a backtick.",
	    levels[level].name);
	return false;
}

static bool
confirm_address(struct table_lookup *lookup, enum table_level first)
{
	for (enum table_level level = first; level <= LEVEL_TABLE; level++)
		if (!confirm_unless_plain(lookup, level))
			return false;
	return true;
}

struct reply
tables_check_place(struct call *call, int64_t database_id, struct str catalog, struct str schema)
{
	struct table_lookup lookup = {
		.call = call,
		.api = { call->metadata->http, call->task, call->arena, call->user },
		.address = { .database_id = database_id, .catalog = catalog, .schema = schema },
	};

	if (str_has_nul(catalog) || str_has_nul(schema))
		return reply_typed_error(
		    call, "InvalidRequest", "A schema or catalog must not hold a NUL character.");
	return confirm_address(&lookup, LEVEL_CATALOG) ? (struct reply){ 0 } : lookup.refusal;
}

static bool
read_datasets(struct table_lookup *lookup)
{
	struct call *call = lookup->call;
	const struct json *ids;

	if (lookup->address.schema.len == 0 || !lists_are_usable(call))
		return true;
	if ((ids = database_dataset_ids(call->metadata, &lookup->address)) == NULL)
		return reply_stop_on_metadata(call, &lookup->refusal);
	if (model_schema_may_see(call, &model_dataset))
		lookup->dataset_ids = ids;
	return true;
}

bool
tables_begin(struct table_lookup *lookup, struct call *call, const struct json *request)
{
	*lookup = (struct table_lookup){
		.call = call,
		.api = { call->metadata->http, call->task, call->arena, call->user },
		.address = { .catalog = json_get_str(request, "catalog"),
		    .schema = json_get_str(request, "schema"),
		    .table = json_get_str(request, "table") },
		.afresh = json_is_true(json_get(request, "force_refresh")),
	};
	if (!databases_check(call, &lookup->refusal))
		return false;
	if (call->user->options->url == NULL)
		return reply_stop(call, &lookup->refusal,
		    reply_text_error(call,
			"%s asks Superset, so the operator must set url in [superset].",
			call->tool->name));
	lookup->database = databases_find(call, request, "database_id", &lookup->refusal);
	if (lookup->database == NULL)
		return false;
	lookup->address.database_id = lookup->database->stored.id;

	/* read_datasets() fills in the default catalog, which needs no confirming. */
	return read_datasets(lookup) &&
	    confirm_address(
		lookup, json_get_str(request, "catalog").len > 0 ? LEVEL_CATALOG : LEVEL_SCHEMA);
}

struct json *
tables_new_reply(const struct table_lookup *lookup)
{
	struct json *out = json_new_object(lookup->call->arena);

	json_put_int(out, "database_id", lookup->address.database_id);
	json_put_str(out, "backend", database_engine(&lookup->database->stored));
	for (enum table_level level = LEVEL_CATALOG; level <= LEVEL_TABLE; level++)
		if (name_at(&lookup->address, level).len > 0)
			json_put_str(out, levels[level].name, name_at(&lookup->address, level));
	return out;
}
