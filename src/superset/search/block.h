/*
 * The words of up to 64 objects of one type, whose IDs differ only in their last six bits.  A set
 * of them is a mask.  A block holds hidden objects too, and never changes once it is made.
 */
#pragma once

#include "superset/search/rank.h"

#define BLOCK_BITS 6
#define BLOCK_OBJECTS (1 << BLOCK_BITS)
#define BLOCK_NUMBER(id) ((id) >> BLOCK_BITS)
#define BLOCK_PLACE(id) ((size_t)((id) & (BLOCK_OBJECTS - 1)))
#define BLOCK_BIT(place) ((uint64_t)1 << (place))

struct word_block {
	int64_t made_ms;
	size_t parts; /* how many columns and metrics were read for it */
	uint64_t present, certified, drafts;
	uint32_t versions[BLOCK_OBJECTS]; /* the xmin of each row */
	uint8_t title_words[BLOCK_OBJECTS];
	size_t length; /* of the entries, which follow the struct */
};

struct block_draft;

/* It belongs to the arena.  `head' is for the caller to fill in. */
struct block_draft *block_draft_new(struct arena *);
struct word_block *block_draft_head(struct block_draft *);
void block_draft_add(struct block_draft *, size_t place, enum search_field, struct str text);

/* The caller frees the block. */
struct word_block *block_draft_finish(const struct block_draft *);

/*
 * Note the query's words in `hits', by place, for the `visible' objects and the fields before
 * `end'.  Returns the objects that have any.
 */
uint64_t word_block_match(const struct word_block *, const struct search_query *, uint64_t visible,
    enum search_field end, struct search_hit *hits);
