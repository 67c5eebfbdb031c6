/* ClickHouse's tokens, and the functions that read nothing but their arguments. */
#pragma once

#include "engine/inspector.h"

/* The deepest nesting that the scanners of this folder follow. */
#define CLICKHOUSE_DEPTH_MAX 64

extern const struct inspector clickhouse_inspector;

/* No table function is harmless. */
bool clickhouse_is_harmless(struct str function);

/* A word, or a quoted name. */
bool clickhouse_is_name(struct lexeme);
