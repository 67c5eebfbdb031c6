/* Inserting a deleted object's rows again, without the links to what has gone meanwhile. */
#pragma once

#include "superset/write/removal.h"

/* Queue the rows of `image'.  The caller has begun the write, and checked the user. */
enum error_code put_back(struct removal *);
