#pragma once

#include "engine/statement.h"

/* For struct dialect, which describes it. */
struct statement_verdict judge_clickhouse_statement(
    struct arena *, struct str text, bool stands_in);
