/* The value of a Cookie header.  Nothing is decoded. */
#pragma once

#include "base/arena.h"

/* The value of the first cookie of that name, or STR_NONE. */
struct str http_cookie_find(struct str header, const char *name);

/* The header less the cookies whose names contain `word', and those with a control character. */
struct str http_cookies_without(struct arena *, struct str header, const char *word);
