/* The compact form of a reply, for callers who pay for each byte.  For rows, see result_reply.h. */
#pragma once

#include "base/json.h"

/*
 * A copy of the object without its padding and its empty fields, and with its lists of Superset's
 * objects as {columns, rows}.  Values and stored settings stay as they are.  `asked' lists fields
 * that stay in any case, and may be NULL.
 */
const struct json *compact_reply(struct arena *, const struct json *, const struct json *asked);

/* Likewise for the body of an error, which then has its message once. */
const struct json *compact_error(struct arena *, const struct json *);
