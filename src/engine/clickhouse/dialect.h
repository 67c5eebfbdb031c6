#pragma once

#include "query/dialect.h"

extern const struct dialect dialect_clickhouse;
