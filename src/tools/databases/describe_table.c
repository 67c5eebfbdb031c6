/* Fields are copied by name, since others in Superset's reply can hold values from rows. */
#include "base/fold.h"
#include "base/yield.h"
#include "service/sql/tables.h"

/* clang-format off */

static const struct arg request_fields[] = {
	{ "database_id", ARG_IDENTIFIER, .flags = ARG_REQUIRED | ARG_STRICT },
	TABLES_NAME_ARG("catalog", ARG_NULLABLE, .description = "Default: the connection's own."),
	TABLES_NAME_ARG("schema", ARG_REQUIRED | ARG_HAS_MIN, .min = 1, .aliases = WORDS("schema_name")),
	TABLES_NAME_ARG("table", ARG_REQUIRED | ARG_HAS_MIN, .min = 1,
	    .aliases = WORDS("table_name", "name"), .description = "Unquoted, without its schema."),
	TABLES_NAME_ARG("search", ARG_NULLABLE, .description = "Only columns with this in their name."),
	{ "force_refresh", ARG_BOOLEAN, .flags = ARG_UNLISTED },
	CALL_COMPACT_ARG,
	{ NULL },
};

/* clang-format on */

static void
put_columns(struct json *out, const struct json *columns, struct str search)
{
	struct arena *arena = json_arena(out);
	const char *piece = arena_cstr(arena, fold_text(arena, search));
	struct json *list = json_put_array(out, "columns");

	JSON_FOREACH (column, columns) {
		struct str name = json_get_str(column->value, "name");
		struct json *item;

		yield_at_pass(column->index);
		if (piece[0] != '\0' && !str_contains(fold_text(arena, name), piece))
			continue;
		item = json_push_object(list);
		json_put_str(item, "name", name);
		json_put(item, "type", json_get(column->value, "longType"));
		json_put_given(item, "comment", json_given(column->value, "comment"));
	}
}

/* Superset's `indexes' has the keys too.  Some engines give partition columns as an index. */
static void
put_keys(struct json *out, const struct json *keys)
{
	struct json *foreign = json_put_array(out, "foreign_keys");
	struct json *indexes = json_put_array(out, "indexes");

	JSON_FOREACH (key, keys) {
		const struct json *columns = json_get(key->value, "column_names");
		struct json *item;

		if (json_has_text(key->value, "type", "pk")) {
			json_put(out, "primary_key", columns);
		} else if (json_has_text(key->value, "type", "fk")) {
			item = json_push_object(foreign);
			json_put(item, "columns", columns);
			for (const char *const *name =
				 WORDS("referred_schema", "referred_table", "referred_columns");
			     *name != NULL; name++)
				json_put_given(item, *name, json_given(key->value, *name));
		} else {
			item = json_push_object(indexes);
			json_put_given(item, "name", json_given(key->value, "name"));
			json_put(item, "columns", columns);
			json_put_bool(item, "unique", json_is_true(json_get(key->value, "unique")));
		}
	}
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct table_lookup lookup;
	const struct json *table, *columns;
	struct json *out;

	if (!tables_begin(&lookup, call, request) || (table = tables_describe(&lookup)) == NULL)
		return lookup.refusal;
	columns = json_get(table, "columns");
	out = tables_new_reply(&lookup);
	json_put_given(out, "comment", json_given(table, "comment"));
	json_put_given(out, "dataset_id", json_find(lookup.dataset_ids, lookup.address.table));
	json_put_int(out, "column_count", (int64_t)json_count(columns));
	put_columns(out, columns, args_text(request, "search"));
	put_keys(out, json_get(table, "indexes"));
	return reply_ok(out);
}

const struct tool tool_describe_table = {
	.name = "describe_table",
	.title = "Describe a table",
	.description = "A table's or view's columns, types, keys and comments, for writing SQL."
		       " Superset may leave out the primary key.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "Database",
	.oversize_advice = "Send search to get fewer columns, or compact: true.",
	.is_usable = tables_are_usable,
	.run = run,
};
