/* Where a ClickHouse is and who asks it, as Superset's driver would work that out.  No I/O. */
#pragma once

#include "engine/engine.h"

struct clickhouse_login {
	bool is_connect; /* the driver is clickhouse-connect, and not clickhouse-sqlalchemy */
	const char *origin; /* as in "https://host:8443" */
	bool skips_verification;
	const char *headers[3]; /* ended by NULL */
	struct str database; /* empty for the user's default */
};

/* NULL, and `*cause', if the database has a setting whose effect is not reproduced. */
struct clickhouse_login *clickhouse_login(
    struct arena *, const struct backend_request *, const char **cause);
