/* What ClickHouse answered to a statement that ends in FORMAT JSONCompact.  No I/O. */
#pragma once

#include "engine/query_result.h"
#include "http/client.h"

/* By the number of an exception, followed by a dot. */
extern const struct error_signs clickhouse_error_codes[];

struct clickhouse_reply {
	struct error error;
	int64_t exception; /* its number; 0 if ClickHouse has raised none */
	bool may_still_run; /* the statement was sent, and ClickHouse has not said that it ended */
	const struct json *columns;
	struct json_rows rows;
};

/* Only a whole result is a success, whatever the status. */
struct clickhouse_reply clickhouse_reply_read(struct arena *, const struct http_response *);
