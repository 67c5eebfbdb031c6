#include <string.h>

#include "schema/display_text.h"
#include "service/links.h"
#include "service/sql/databases.h"
#include "service/sql/first_rows.h"
#include "service/sql/saved_queries.h"
#include "service/sql/tables.h"

#define TABLE_ROWS 100

/* Gunicorn takes a request line of 4,094 bytes, unless a site raises that. */
#define SAFE_LINK_BYTES 4000

/* clang-format off */

#define TEXT(most) ARG_STRING, ARG_NULLABLE | ARG_UP_TO(most), .check_text = display_text_check_verbatim

static const struct arg request_fields[] = {
	{ "database_connection_id", ARG_INTEGER, ARG_REQUIRED, .aliases = WORDS("database_id") },
	{ "sql", TEXT(20000), .aliases = WORDS("query") },
	{ "dataset_in_context", TEXT(256), .description = "In place of sql: a table to select from." },
	{ "schema", TEXT(256) },
	{ "catalog", TEXT(256) },
	{ "title", TEXT(256), .description = "Of the tab." },
	{ NULL },
};

/* clang-format on */

/* The page ignores the rest of a link that has no SQL. */
static struct str
editor_text(struct arena *arena, const struct database *database, const struct json *request)
{
	struct str sql = args_text(request, "sql"),
		   table = args_text(request, "dataset_in_context");

	if (sql.len > 0)
		return sql;
	if (table.len == 0)
		return STR("SELECT ...");
	return first_rows_sql(arena, database, args_text(request, "schema"), table, TABLE_ROWS);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct reply refusal;
	const struct visible_database *database =
	    databases_find(call, request, "database_connection_id", &refusal);
	struct json *out = json_new_object(call->arena), *warnings;
	struct sql_lab_tab tab = { .catalog = args_text(request, "catalog"),
		.schema = args_text(request, "schema"),
		.title = args_text(request, "title") };
	const char *url;

	if (database == NULL)
		return refusal;
	tab.database_id = database->stored.id;
	if ((refusal = tables_check_place(call, tab.database_id, tab.catalog, tab.schema)).is_error)
		return refusal;
	tab.sql = editor_text(call->arena, &database->stored, request);
	url = link_to_sql_lab(call->arena, call->user, &tab);

	json_put_cstr(out, "url", url);
	json_put_int(out, "database_id", tab.database_id);
	json_put_str(out, "schema", tab.schema);
	json_put_str(out, "title", tab.title);
	json_put_cstr(out, "error", NULL);
	warnings = saved_queries_put_warnings(out, database);
	if (args_text(request, "sql").len > 0 && args_text(request, "dataset_in_context").len > 0)
		json_push_cstr(
		    warnings, "The editor gets `sql`, so dataset_in_context has no effect.");
	if (strlen(url) > SAFE_LINK_BYTES)
		json_push_cstr(warnings,
		    "Many web servers refuse so long a link. save_sql_query gives a short one.");
	return reply_ok(out);
}

const struct tool tool_open_sql_lab_with_context = {
	.name = "open_sql_lab_with_context",
	.title = "Link to SQL Lab",
	.description =
	    "A link that opens SQL Lab with this SQL in the editor. Nothing is run or stored.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "SQLLab",
	.oversize_advice = "Use save_sql_query, which gives a short link.",
	.is_unlisted = true,
	.run = run,
};
