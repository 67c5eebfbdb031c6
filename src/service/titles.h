/* Finding a dashboard, chart or dataset by its title, among those that the user may list. */
#pragma once

#include "service/call.h"
#include "superset/model/page_url.h"

/*
 * Sets `*id' if the text is the title of one object and the tool only reads, and else leaves it.
 * A title that several have, or that is sent to a tool that writes, is refused with their IDs.
 */
bool titles_resolve(struct call *, enum page_kind, const char *argument, struct str text,
    const struct json **id, struct reply *refusal);

/* The same for a chart's title, among the charts of a dashboard that the user may open. */
bool titles_resolve_on_dashboard(struct call *, int64_t dashboard_id, const char *argument,
    struct str text, const struct json **id, struct reply *refusal);
