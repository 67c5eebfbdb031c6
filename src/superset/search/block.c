#include "superset/search/block.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/yield.h"

/* A block's entry is the mask of the objects that have a word, and then this key. */
enum {
	KEY_FIELD,
	KEY_LENGTH,
	KEY_WORD
};

struct draft_entry {
	struct hash_entry slot;
	struct draft_entry *next;
	uint64_t holders;
};

struct block_draft {
	struct word_block head;
	struct arena *arena, *scratch;
	struct hash_table table;
	struct draft_entry *entries;
};

struct block_draft *
block_draft_new(struct arena *arena)
{
	struct block_draft *draft = ARENA_NEW(arena, struct block_draft);

	draft->arena = arena;
	draft->scratch = arena_child(arena);
	draft->head.made_ms = clock_ms();
	hash_fini_with(arena, &draft->table);
	return draft;
}

struct word_block *
block_draft_head(struct block_draft *draft)
{
	return &draft->head;
}

static struct draft_entry *
entry_for(struct block_draft *draft, enum search_field field, struct str word)
{
	char bytes[KEY_WORD + WORD_MAX_BYTES] = { (char)field, (char)word.len };
	struct str key = { bytes, KEY_WORD + word.len };
	struct draft_entry *entry;

	memcpy(bytes + KEY_WORD, word.ptr, word.len);
	if ((entry = (struct draft_entry *)hash_find(&draft->table, key)) != NULL)
		return entry;
	entry = ARENA_NEW(draft->arena, struct draft_entry);
	entry->slot.key = arena_str(draft->arena, key);
	entry->next = draft->entries;
	hash_add(&draft->table, &entry->slot);
	draft->head.length += sizeof(entry->holders) + key.len;
	return draft->entries = entry;
}

void
block_draft_add(struct block_draft *draft, size_t place, enum search_field field, struct str text)
{
	uint8_t *title_words = &draft->head.title_words[place];
	struct words words;

	if (text.len == 0)
		return;
	words = words_split(draft->scratch, text);
	for (size_t i = 0; i < words.count; i++) {
		const struct word *word = &words.items[i];

		entry_for(draft, field, word->text)->holders |= BLOCK_BIT(place);
		if (field == SEARCH_IN_TITLE && !word->is_part && *title_words < UINT8_MAX)
			*title_words += !word_is_filler(word->text);
		yield_at_pass(i);
	}
	arena_clear(draft->scratch);
}

struct word_block *
block_draft_finish(const struct block_draft *draft)
{
	struct word_block *block = xcalloc(1, sizeof(*block) + draft->head.length);
	char *at = (char *)(block + 1);

	*block = draft->head;
	for (const struct draft_entry *entry = draft->entries; entry != NULL; entry = entry->next) {
		at = mempcpy(at, &entry->holders, sizeof(entry->holders));
		at = mempcpy(at, entry->slot.key.ptr, entry->slot.key.len);
	}
	return block;
}

uint64_t
word_block_match(const struct word_block *block, const struct search_query *query, uint64_t visible,
    enum search_field end, struct search_hit *hits)
{
	const char *at = (const char *)(block + 1), *last = at + block->length;
	uint64_t found = 0, holders;

	for (size_t pass = 0; at < last; pass++) {
		const char *key = at + sizeof(holders);
		struct str word = { key + KEY_WORD, (size_t)key[KEY_LENGTH] };
		enum search_field field = (enum search_field)key[KEY_FIELD];

		memcpy(&holders, at, sizeof(holders));
		holders &= field < end ? visible : 0;
		at = word.ptr + word.len;
		for (size_t i = 0; holders != 0 && i < query->count; i++) {
			struct search_match match = search_match_word(query, i, field, word);

			if (match.strength == 0)
				continue;
			found |= holders;
			for (uint64_t rest = holders; rest != 0; rest &= rest - 1)
				search_hit_note(&hits[__builtin_ctzll(rest)], i, match);
		}
		yield_at_pass(pass);
	}
	return found;
}
