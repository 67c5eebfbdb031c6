/*
 * What Superset's lists show a user, as SQL, so that counts and pages are right
 * at any size.  The tables decide, so none of it holds when `hooks' is custom.
 */
#pragma once

#include "superset/store/metadata.h"

/*
 * A statement about one object has these first parameters.  visible_statement() prefixes the
 * tables that the conditions read, and fills the {gaps}.
 */
#define VISIBLE_PARAMS 3
void visible_params(struct metadata *, const char *params[VISIBLE_PARAMS]);
const char *visible_statement(struct metadata *, const char *format, ...) PRINTF_LIKE(2, 3);

/*
 * The same of a constant `head' and a `tail', for the cache.  Each text is put together once and
 * kept for good, so it must be made of the program's own parts.
 */
const char *visible_fixed_statement(struct metadata *, const char *head, const char *tail);

/*
 * Its conditions, on the rows of FROM_CHARTS and so on.  They leave the trash to the caller.
 * With subjects, some users may list charts that they may not open.
 */
const char *visible_charts_to_open(struct metadata *);

/* Explore also shows a chart to its owners, and to those of its dataset. */
const char *visible_charts_to_explore(struct metadata *);

/* Datasets that Superset lists, and those whose rows the user may read.  The two can differ. */
const char *visible_datasets_to_describe(struct metadata *);
const char *visible_datasets_to_open(struct metadata *);

/* For a guest only. */
const char *visible_guest_dashboards(struct metadata *);

/*
 * A list has these first parameters, which take a read of the snapshot.  visible_list_query()
 * completes its SQL as visible_statement() does, and runs it.
 */
#define VISIBLE_LIST_PARAMS 8
void visible_list_params(struct metadata *, const char *params[VISIBLE_LIST_PARAMS]);
struct pg_rows visible_list_query(struct metadata *, struct pg_statement);

/* Its conditions.  These too leave the trash to the caller. */
const char *visible_dashboards(struct metadata *);
const char *visible_charts(struct metadata *);
const char *visible_datasets(struct metadata *);
const char *visible_databases(struct metadata *);

/* The listed dashboards that access_opens_dashboard() also allows by their IDs. */
const char *visible_dashboards_that_open(struct metadata *);

/*
 * To follow FROM: the listed charts outside the trash, as `s', with `xmin', `created_on' and
 * `changed_on'.  Where it can, it shares its scan with visible_dashboards().
 */
const char *visible_live_charts(struct metadata *);
