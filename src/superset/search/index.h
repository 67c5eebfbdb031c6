/*
 * The objects that a user may list, with their words.  Each call asks its snapshot which rows those
 * are, and for their versions.  Calls share only the words, and use them only for those versions.
 * A dashboard must also open, since a list does not show its layout or its filters.
 */
#pragma once

#include "base/hash.h"
#include "superset/search/block.h"
#include "superset/store/metadata.h"

/* The visible objects of one block. */
struct search_group {
	struct hash_entry slot;
	int32_t number;
	uint64_t visible;
	uint32_t versions[BLOCK_OBJECTS];
	const struct word_block *block;

	/* For the caller: the objects that have a hit, and those hits in the order of their IDs. */
	uint64_t found;
	struct search_hit *hits;
};

struct search_groups {
	struct search_group **items;
	size_t count;
	struct hash_table by_number;
	struct search_group *last_found;
};

/* Fills in the wanted types of `groups', which is zeroed and in the call's arena. */
bool search_index_read(
    struct metadata *, const bool wanted[SEARCH_TYPES], struct search_groups groups[SEARCH_TYPES]);

enum site_size {
	SITE_UNKNOWN, /* the snapshot failed */
	SITE_SMALL,
	SITE_LARGE, /* too large for a search to read its words or its views quickly */
};

enum site_size search_site_size(struct metadata *);

/*
 * Put the words of all objects in the cache, for no user.  It closes the snapshot and opens others.
 * Returns the last, which has any error.
 */
struct metadata *search_index_prepare(struct metadata *);

/* NULL unless the object is visible. */
struct search_group *search_group_of(struct search_groups *, int32_t id);

/* Many pairs of 32-bit values cost far less as one field of hexadecimal digits than as rows. */
#define SEARCH_PAIRS(first, second) "encode(string_agg(" first " || " second ", ''), 'hex')"
bool search_take_pair(struct str *rest, int32_t *first, int32_t *second);
