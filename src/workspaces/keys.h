/* The secret keys of members and devices. */
#pragma once

#include "base/arena.h"

#define KEY_OF_MEMBER "sk_live_"
#define KEY_OF_DEVICE "dk_live_"

const char *key_random(struct arena *, const char *prefix);

/* What is stored in place of a key.  A key is too random to need a salt or a slow hash. */
const char *key_hash(struct arena *, struct str key);
