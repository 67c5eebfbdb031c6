/*
 * Native filters as a caller writes and reads them.  An item is one flat object, such as
 * {filter_type, name, dataset_id, column, parents}, and stands for one stored filter.
 */
#pragma once

#include "schema/args.h"
#include "service/dashboard/edit.h"

#define FILTER_ITEMS_MAX 100 /* in one list of one call */

/* The `item' of an ARG_LIST: of new filters, and of changes to those that `id' names. */
extern const struct arg filter_item_new, filter_item_change;

/* Like filter_item_new, but the schema leaves its fields out, for a tool that points to them. */
extern const struct arg filter_item_brief;

/* Each list may be absent. */
struct filter_items {
	const struct json *add, *update; /* valid items */
	const struct json *remove, *reorder; /* IDs or names; applying puts IDs for all names */

	/* Filled in: the IDs of `add'.  Keep it for the next attempt of the same call. */
	const struct json *added_ids;
};

/*
 * Apply the items to the list of filters in `settings', and add the trials that they need to the
 * edit.  Scopes are taken from `layout', which may hold charts and tabs that are not yet saved.
 * If it returns false, it has set the reply.
 */
bool filter_items_apply(struct dashboard_edit *, struct filter_items *, const struct json *layout,
    struct json *settings);

/* Read ahead the datasets that the items need.  The dashboard is NULL if it is new. */
void filter_items_read_ahead(struct call *, const struct dashboard *, const struct filter_items *);
