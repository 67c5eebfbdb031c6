/* What the tools that delete and restore share. */
#pragma once

#include "service/call.h"

/* The fields of their `request'. */
extern const struct arg deletion_fields[];

struct deletion_target {
	int64_t id; /* 0 if it is missing or hidden */
	bool is_editor;
};

/* `kind' is the name of an object kind.  `find' is from the snapshot, before any lock is taken. */
struct reply deletion_delete(struct call *, const struct json *request, const char *kind,
    struct deletion_target (*find)(struct metadata *, struct str identifier));
struct reply deletion_restore(struct call *, const struct json *request, const char *kind);

bool deletion_is_usable_on_charts(const struct call *);
bool deletion_is_usable_on_dashboards(const struct call *);
