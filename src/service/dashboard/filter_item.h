/* Between one stored filter and its item, the flat object that a caller writes and reads. */
#pragma once

#include "dashboard/chart_index.h"
#include "filter/graph.h"
#include "service/dashboard/edit.h"

/* The layout as the page shows it, with a place for each of these charts. */
const struct json *filter_item_layout(
    struct arena *, const struct json *layout, const struct json *chart_ids);

/*
 * filter_describe() of each of the stored filters, with its settings.  A restricted user is told
 * nothing that names a dataset, a column or a metric.
 */
struct json *filter_items_describe(
    struct arena *, const struct user *, const struct json *filters, const struct json *layout);

/* The same for one filter, and for one of its stored `adhoc_filters'. */
struct json *filter_item_describe(
    struct arena *, const struct user *, const struct filter *, const struct chart_index *);
const struct json *filter_item_describe_pre_filter(struct arena *, const struct json *saved);

struct filter_item {
	struct dashboard_edit *edit;
	const struct chart_index *charts;
	const struct filter_graph *graph; /* of the filters that there will be, to find parents */
	struct str id;
	const struct json *saved; /* NULL for a new one */
	const struct json *sent;
	struct json *changed; /* filled in: the fields of `sent' that differ from what is saved */
	struct json *patch; /* filled in, for definition_revise() */
};

/* Returns why the item will not do, or NULL. */
const char *filter_item_translate(struct filter_item *);

/* Why Superset's filter dialog would refuse the merged filter or drop a part of it, or NULL. */
const char *filter_item_check(const struct filter_item *, const struct filter_node *merged);
