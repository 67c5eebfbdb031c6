#include <stdlib.h>

#include "base/fold.h"
#include "base/yield.h"
#include "service/lists.h"
#include "service/sql/tables.h"

#define DEFAULT_PAGE_SIZE 100
#define MAX_PAGE_SIZE 500

/* clang-format off */

static const struct arg request_fields[] = {
	{ "database_id", ARG_IDENTIFIER, .flags = ARG_REQUIRED | ARG_STRICT },
	TABLES_NAME_ARG("catalog", ARG_NULLABLE, .description = "Default: the connection's own."),
	TABLES_NAME_ARG("schema", ARG_NULLABLE, .aliases = WORDS("schema_name")),
	TABLES_NAME_ARG("search", ARG_NULLABLE, .description = "Part of the name."),
	{ "page", ARG_INTEGER, ARG_HAS_MIN, .min = 1 },
	{ "page_size", ARG_INTEGER, .flags = ARG_RANGE(1, MAX_PAGE_SIZE) },
	{ "force_refresh", ARG_BOOLEAN, .description = "Pass by Superset's cache." },
	CALL_COMPACT_ARG,
	{ NULL },
};

/* clang-format on */

struct listed_name {
	struct str name, type;
};

struct listed_names {
	struct listed_name *items;
	size_t count;
};

static int
by_name(const void *a, const void *b)
{
	return str_cmp(
	    ((const struct listed_name *)a)->name, ((const struct listed_name *)b)->name);
}

/* Superset gives schemas and catalogs in an order that differs between its workers. */
static struct listed_names
sorted_matches(struct arena *arena, const struct json *listed, struct str search)
{
	const char *piece = arena_cstr(arena, fold_text(arena, search));
	struct listed_names found = { 0 };

	JSON_FOREACH (item, listed) {
		struct str name = json_is(item->value, JSON_OBJECT) ?
		    json_get_str(item->value, "value") :
		    json_str(item->value);

		yield_at_pass(item->index);
		if (piece[0] == '\0' || str_contains(fold_text(arena, name), piece))
			*ARENA_PUSH(arena, found.items, found.count) =
			    (struct listed_name){ name, json_get_str(item->value, "type") };
	}
	if (found.count > 0)
		qsort(found.items, found.count, sizeof(*found.items), by_name);
	return found;
}

/* Returns the request's page of them, and says in `out' which it is. */
static struct listed_names
take_page(struct json *out, const struct json *request, struct listed_names all)
{
	size_t size = (size_t)json_int_or(json_get(request, "page_size"), DEFAULT_PAGE_SIZE);
	size_t page = (size_t)json_int_or(json_get(request, "page"), 1);
	size_t pages = (all.count + size - 1) / size;

	lists_put_paging(out, request, (int64_t)size, (int64_t)all.count);
	if (all.items == NULL || page > pages)
		return (struct listed_names){ 0 };
	return (struct listed_names){ all.items + (page - 1) * size,
		page < pages ? size : all.count - (page - 1) * size };
}

static void
put_names(struct json *out, const char *key, struct listed_names names)
{
	struct json *list = json_put_array(out, key);

	for (size_t i = 0; i < names.count; i++)
		json_push_str(list, names.items[i].name);
}

static void
put_tables(struct json *out, const struct table_lookup *lookup, struct listed_names tables)
{
	struct json *list = json_put_array(out, "tables");

	for (size_t i = 0; i < tables.count; i++) {
		struct json *table = json_push_object(list);

		json_put_str(table, "name", tables.items[i].name);
		json_put_str(table, "type", tables.items[i].type);
		json_put_given(
		    table, "dataset_id", json_find(lookup->dataset_ids, tables.items[i].name));
	}
}

/* As SQL Lab does, only where the operator lets users change the catalog. */
static bool
offers_catalogs(const struct table_lookup *lookup)
{
	const struct json *extra =
	    json_read_object(lookup->call->arena, lookup->database->stored.extra);

	return lookup->address.catalog.len == 0 &&
	    json_is_true(json_get(extra, "allow_multi_catalog"));
}

static struct reply
run(struct call *call, const struct json *request)
{
	bool has_schema = json_get_str(request, "schema").len > 0;
	struct table_lookup lookup;
	const struct json *listed;
	struct listed_names page;
	struct json *out;

	if (!tables_begin(&lookup, call, request) ||
	    (listed = tables_list(&lookup, has_schema ? LEVEL_TABLE : LEVEL_SCHEMA)) == NULL)
		return lookup.refusal;

	/* Superset gives no tables, and no error, for a schema that is missing or hidden. */
	if (has_schema && json_count(listed) == 0 && !tables_confirm(&lookup, LEVEL_SCHEMA))
		return lookup.refusal;
	out = tables_new_reply(&lookup);
	page = take_page(
	    out, request, sorted_matches(call->arena, listed, args_text(request, "search")));
	if (has_schema) {
		put_tables(out, &lookup, page);
		return reply_ok(out);
	}
	put_names(out, "schemas", page);
	if (offers_catalogs(&lookup)) {
		if ((listed = tables_list(&lookup, LEVEL_CATALOG)) == NULL)
			return lookup.refusal;
		put_names(out, "catalogs", sorted_matches(call->arena, listed, STR("")));
	}
	return reply_ok(out);
}

const struct tool tool_list_tables = {
	.name = "list_tables",
	.title = "List a database's tables",
	.description = "A schema's tables and views, 100 to a page, each with its dataset_id if it"
		       " has one. Without `schema`: the database's schemas and catalogs.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "Database",
	.oversize_advice = "Send a smaller page_size.",
	.is_usable = tables_are_usable,
	.run = run,
};
