#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>

#include "base/hash.h"
#include "base/log.h"

#define FIRST_SIZE 16

/* Secret, so that nobody can choose keys that collide. */
static uint64_t seeds[2];

static uint64_t
mix(uint64_t a, uint64_t b)
{
	__extension__ unsigned __int128 product = (unsigned __int128)a * b;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t
hash_of(struct str key)
{
	uint64_t hash;

	if (seeds[0] == 0 && getrandom(seeds, sizeof(seeds), 0) != sizeof(seeds))
		log_fatal("no source of random numbers");
	hash = seeds[0] ^ key.len;
	for (size_t at = 0; at < key.len; at += 2 * sizeof(uint64_t)) {
		uint64_t words[2] = { 0 };

		/* A copy of a constant size is two loads.  Any other would be a call. */
		if (key.len >= sizeof(words))
			memcpy(words, key.ptr + MIN(at, key.len - sizeof(words)), sizeof(words));
		else
			for (size_t i = 0; i < key.len; i++)
				words[i / 8] = words[i / 8] << 8 | (unsigned char)key.ptr[i];
		hash = mix(words[0] ^ seeds[1], words[1] ^ hash);
	}
	return hash;
}

static void
link_entry(struct hash_table *table, struct hash_entry *entry)
{
	struct hash_entry **bucket = &table->buckets[entry->hash & (table->size - 1)];

	entry->next = *bucket;
	*bucket = entry;
}

static void
grow(struct hash_table *table)
{
	struct hash_table old = *table;

	table->size = old.size > 0 ? 2 * old.size : FIRST_SIZE;
	table->buckets = xcalloc(table->size, sizeof(void *));
	for (size_t i = 0; i < old.size; i++) {
		for (struct hash_entry *entry = old.buckets[i], *next; entry != NULL;
		     entry = next) {
			next = entry->next;
			link_entry(table, entry);
		}
	}
	free(old.buckets);
}

void
hash_add(struct hash_table *table, struct hash_entry *entry)
{
	if (table->count++ == table->size)
		grow(table);
	entry->hash = hash_of(entry->key);
	link_entry(table, entry);
}

void
hash_remove(struct hash_table *table, struct hash_entry *entry)
{
	struct hash_entry **link = &table->buckets[entry->hash & (table->size - 1)];

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	table->count--;
}

struct hash_entry *
hash_find(const struct hash_table *table, struct str key)
{
	uint64_t hash = hash_of(key);
	struct hash_entry *entry =
	    table->count > 0 ? table->buckets[hash & (table->size - 1)] : NULL;

	while (entry != NULL && !(entry->hash == hash && str_eq(entry->key, key)))
		entry = entry->next;
	return entry;
}

void
hash_fini(struct hash_table *table)
{
	free(table->buckets);
	*table = (struct hash_table){ 0 };
}

static void
fini_deferred(void *table)
{
	hash_fini(table);
}

void
hash_fini_with(struct arena *arena, struct hash_table *table)
{
	arena_defer(arena, fini_deferred, table);
}
