/* A provider's set of public keys (RFC 7517). */
#pragma once

#include "auth/jwt.h"

#define JWKS_MAX_KEYS 100

struct jwks_entry {
	struct str id;
	const struct jwt_key *key;
};

struct jwks {
	struct jwks_entry *entries;
	size_t count;
};

/*
 * Keeps the keys that can verify a signature, and passes over the rest.  They belong to
 * the arena, and point into `document'.  Returns NULL, or a constant that says what is wrong.
 */
const char *jwks_read(struct arena *, const struct json *document, struct jwks *);

/*
 * The key that the header names, or NULL.  A header that names none can only mean the
 * one key of its algorithm.
 */
const struct jwt_key *jwks_find(const struct jwks *, const struct jwt_header *);
