/* Finding a catalog, schema or table for the user. */
#pragma once

#include "schema/display_text.h"
#include "service/sql/databases.h"
#include "superset/api/inspect.h"

#define TABLES_NAME_MAX 255

/* clang-format off */
#define TABLES_NAME_ARG(name, more_flags, ...) \
	{ name, ARG_STRING, (more_flags) | ARG_UP_TO(TABLES_NAME_MAX), \
	  .check_text = display_text_check_verbatim, __VA_ARGS__ }
/* clang-format on */

enum table_level {
	LEVEL_CATALOG,
	LEVEL_SCHEMA,
	LEVEL_TABLE,
};

struct table_lookup {
	struct call *call;
	struct api api;
	const struct visible_database *database;
	struct table_address address;
	bool afresh;
	const struct json *dataset_ids; /* by table name, of those that the user may list */
	struct reply refusal; /* once a function below has returned false or NULL */
};

bool tables_are_usable(const struct call *);

/*
 * The refusal, or a reply that is no error.  Call it before a caller's catalog or schema is sent to
 * Superset, stored or linked to.  Some of Superset's drivers paste a name into SQL, so one that is
 * not a plain word must be among those that Superset lists.  So must any catalog, which some
 * engines would ignore.  Without `url' only plain words pass.  It may wait, which ends the
 * snapshot.
 */
struct reply tables_check_place(
    struct call *, int64_t database_id, struct str catalog, struct str schema);

/*
 * Reads the metadata for the request's `database_id', `catalog', `schema' and `table', and checks
 * those names in the same way.
 */
bool tables_begin(struct table_lookup *, struct call *, const struct json *request);

/* The `result' of inspect_catalogs(), inspect_schemas() or inspect_tables(). */
const struct json *tables_list(struct table_lookup *, enum table_level);

/* Whether Superset lists that part of the address.  If not, the refusal names the nearest. */
bool tables_confirm(struct table_lookup *, enum table_level);

/* The body of inspect_table(), which has at least one of `columns'. */
const struct json *tables_describe(struct table_lookup *);

/* The start of a reply: the database's ID and engine, and the named parts of the address. */
struct json *tables_new_reply(const struct table_lookup *);
