/* The table or the SQL that a dataset is to read: whether the user may choose it, and its columns.
 */
#pragma once

#include "schema/display_text.h"
#include "service/sql/tables.h"
#include "superset/model/column_type.h"

#define SOURCE_NAME_MAX 250

struct dataset_source {
	int64_t database_id;
	struct str catalog, schema, name;
	struct str sql; /* empty for a table, which `name' then names */
	int64_t dataset_id; /* 0 for a new one */
	bool is_unchanged; /* that dataset has this name and SQL already */

	/* From source_try(): names, or NULL if only saving would tell. */
	const struct json *columns;
	const struct json *types; /* of those, by name, in the engine's words */
	const struct engine_types *engine;
	const char *rules_warning; /* NULL unless the dataset could open rows that row rules hide */
	const char *comment_warning; /* NULL unless a comment was cut from the end of `sql' */
};

/* clang-format off */

#define SOURCE_NAME_ARG(name, more_flags, ...) \
	{ name, ARG_STRING, (more_flags) | ARG_UP_TO(SOURCE_NAME_MAX), __VA_ARGS__ }
#define SOURCE_PLACE_ARGS \
	SOURCE_NAME_ARG("schema", ARG_NULLABLE, .check_text = display_text_check_verbatim), \
	SOURCE_NAME_ARG("catalog", ARG_NULLABLE, .check_text = display_text_check_verbatim)

/* clang-format on */

/* The request's `database_id', `catalog', `schema' and `sql', and the name in that argument. */
struct dataset_source source_of_request(const struct json *request, const char *name_argument);

/* Each of these returns the refusal, or a reply that is no error. */

/*
 * The user may read all of the database, no row rule depends on a dataset that changes, and no
 * other dataset has the name.  Test it under a lock too.
 */
struct reply source_check_access(struct call *, const struct dataset_source *);

/*
 * The same, and then that the table exists, or that the SQL is one query and runs.  A user without
 * SQL Lab cannot have it run.  `sql' becomes the text that was judged.  It leaves a new snapshot
 * open.
 */
struct reply source_try(struct call *, struct dataset_source *);

/*
 * Refuses a result without columns, as Superset 4.1 finds in one without rows, and markup in the
 * names that SQL gives.  NULL passes.
 */
struct reply source_check_columns(
    struct call *, const struct dataset_source *, const struct json *names);
