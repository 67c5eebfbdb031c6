#pragma once

#include "base/str.h"

/*
 * For ad hoc text that has passed inspector_run().  Returns NULL, or how it could reach past its
 * own row.
 */
const char *clickhouse_expression_error(struct str text);
