/* What an undo may not do to a dashboard, because its caller could not do it by hand. */
#pragma once

#include "service/call.h"
#include "superset/write/history.h"

/*
 * Judge the `fields' that would replace those of the image `now', in the transaction that will
 * save them.  Returns NULL, or "FIELD: why".
 */
const char *gains_find(
    struct call *, const struct history_entry *, const struct json *now, const struct json *fields);
