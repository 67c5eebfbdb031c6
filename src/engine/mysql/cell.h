#pragma once

#include <mysql.h>

#include "engine/query_result.h"

/* A value of the text protocol, as Superset's driver converts it.  A NUL must follow the text. */
struct cell mysql_cell(struct arena *, const MYSQL_FIELD *, struct str text);
