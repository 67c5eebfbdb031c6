#pragma once

#include "base/arena.h"

#define UUID_BYTES 16
#define UUID_SIZE 37 /* with its hyphens and NUL */

/* Hyphenated, in either case. */
bool uuid_is_valid(struct str);
const char *uuid_random(struct arena *);

/* PostgreSQL's spelling of a UUID that is given with or without hyphens; else NULL. */
const char *uuid_spell(struct arena *, struct str text);

/* Marks the bytes with the version, and spells them. */
const char *uuid_of_bytes(struct arena *, int version, uint8_t bytes[UUID_BYTES]);
