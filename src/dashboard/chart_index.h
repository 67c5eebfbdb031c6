/*
 * A layout's charts, numbered in the page's order, so that many scopes can be held against them.
 * A set of charts is an array of `count' flags.
 */
#pragma once

#include "base/hash.h"
#include "base/json.h"

/* Whatever has a chart somewhere inside it. */
struct chart_container {
	struct hash_entry entry; /* first; its key is the component's ID */
	size_t number;
	size_t first, end; /* its charts */
	bool is_tab;
	struct chart_container *parent;
};

struct indexed_chart {
	struct hash_entry entry; /* first; its key is the chart's ID */
	const struct json *id;
	size_t number;
	const struct chart_container *parent;
	const struct chart_container *tab; /* the nearest around it, or NULL */
};

struct chart_index {
	const struct json *layout;
	const struct indexed_chart **charts;
	size_t count, container_count;
	struct hash_table charts_by_id, containers_by_id;
};

/* A chart that is placed twice counts where it is first. */
const struct chart_index *chart_index_new(struct arena *, const struct json *layout);

/* NULL if the layout does not place it. */
const struct indexed_chart *chart_index_find(const struct chart_index *, struct str id);

/* The same for a number in a saved list.  As on the page, a string names no chart. */
const struct indexed_chart *chart_index_find_number(
    struct arena *, const struct chart_index *, const struct json *);

bool *chart_set_new(struct arena *, const struct chart_index *);

/* Those that a {rootPath, excluded} reaches, as placement_reach() decides for one chart. */
bool *chart_set_reached(struct arena *, const struct chart_index *, const struct json *scope);

/* The IDs of those that it reaches. */
struct json *chart_index_reached(
    struct arena *, const struct chart_index *, const struct json *scope);

/* Whether the container has a chart of the set, or with NULL any chart. */
bool chart_set_is_within(const struct chart_index *, const bool *set, struct str container);

/* The ID of each tab around any chart of the set. */
struct json *chart_set_tabs(struct arena *, const struct chart_index *, const bool *set);
