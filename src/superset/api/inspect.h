/* What Superset's API tells a user of a database's catalogs, schemas and tables. */
#pragma once

#include "superset/api/api.h"

/* Each part but the database may be empty.  An empty catalog is the connection's own. */
struct table_address {
	int64_t database_id;
	struct str catalog, schema, table;
};

/*
 * Each reads the parts of the address that lie above its subject.  With `afresh', Superset passes
 * by its cache.  The first two give a `result' of names, and the third one of {value, type}.
 */
struct api_reply inspect_catalogs(const struct api *, const struct table_address *, bool afresh);
struct api_reply inspect_schemas(const struct api *, const struct table_address *, bool afresh);
struct api_reply inspect_tables(const struct api *, const struct table_address *, bool afresh);

/* The reply's `selectStar' may hold values of the table's latest partition. */
struct api_reply inspect_table(const struct api *, const struct table_address *);
