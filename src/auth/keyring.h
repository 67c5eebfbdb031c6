/*
 * The provider's keys, kept fresh.  The call that needs a fetch makes it, and others wait for
 * that one.  If the call is cancelled, the next in line takes over.
 */
#pragma once

#include "auth/provider.h"

struct keyring_limits {
	int64_t max_age_ms; /* after which keys are fetched again */
	int64_t grace_ms; /* how much longer they serve while that fails */
};

struct keyring;

/* Belongs to the arena, and copies the provider. */
struct keyring *keyring_new(struct arena *, const struct provider *, struct keyring_limits);

/*
 * May wait.  The key lasts until the task next waits, and is NULL if the provider has none that
 * fits.  False if the provider may have one, but cannot be asked.
 */
bool keyring_find(
    struct keyring *, struct task *, const struct jwt_header *, const struct jwt_key **);
