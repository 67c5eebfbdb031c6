#pragma once

#include "base/uuid.h"

/* Version 3, in the namespace that Superset makes by hashing the seed, with MD5 or SHA-256. */
const char *uuid_from_name(struct arena *, struct str seed, bool by_sha256, struct str name);
