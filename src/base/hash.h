/* A hash table of entries that their owners embed in structs of their own.  Start one zeroed. */
#pragma once

#include "base/arena.h"
#include "base/str.h"

struct hash_entry {
	struct str key; /* set by the owner, and borrowed */
	uint64_t hash;
	struct hash_entry *next;
};

struct hash_table {
	struct hash_entry **buckets;
	size_t size, count;
};

/* The key must be new. */
void hash_add(struct hash_table *, struct hash_entry *);
void hash_remove(struct hash_table *, struct hash_entry *);
struct hash_entry *hash_find(const struct hash_table *, struct str key);

/* Leaves the entries alone. */
void hash_fini(struct hash_table *);

/* Call hash_fini() when the arena is freed. */
void hash_fini_with(struct arena *, struct hash_table *);
