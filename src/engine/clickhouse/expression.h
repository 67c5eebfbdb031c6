#pragma once

#include "base/str.h"

struct arena;
struct dataset;

/*
 * For ad hoc text that has passed inspector_run().  Returns NULL, or how it could reach past its
 * own row.
 */
const char *clickhouse_expression_error(struct str text);

/*
 * For the dialect's inspect_under_rules.  A function of a LowCardinality column runs on its
 * dictionary, which keeps the values of the rows that WHERE has dropped.
 */
const char *clickhouse_hidden_value_error(struct arena *, struct str text, const struct dataset *);
