/* Searching the objects that Superset's lists show a user.  Not for when `hooks' is custom. */
#pragma once

#include "superset/model/model.h"

enum trash {
	TRASH_HIDDEN,
	TRASH_INCLUDED, /* these two: what the user may restore */
	TRASH_ONLY,
};

struct catalog_search {
	const struct model *model;
	const struct json *filters; /* each passes catalog_accepts() */
	struct str text; /* without NUL */
	const struct model_field *title_field; /* if set, it must equal `title' in any case */
	struct str title; /* without NUL */
	bool created_by_me, edited_by_me; /* together, either will do */
	const struct json *certified; /* a boolean, or nothing */
	enum trash trash;
	const struct model_field *order;
	bool descends;
	int64_t offset, limit;
};

struct catalog_page {
	int64_t total;
	const struct json *ids;
};

/* Ended by NULL. */
extern const char *const catalog_operators[];

bool catalog_has_operator(const struct model_field *, struct str name);

/* Whether {col, opr, value} names a field that filters, with an operator and value that suit it. */
bool catalog_accepts(const struct model *, const struct json *filter);

/* False if the snapshot fails. */
bool catalog_find(struct metadata *, const struct catalog_search *, struct catalog_page *);

/*
 * For each of the IDs, whose access has been decided, an object with the named
 * fields, before their forms are applied.  NULL if the snapshot fails.
 */
const struct json *catalog_read(
    struct metadata *, const struct model *, const struct json *ids, const struct json *names);
