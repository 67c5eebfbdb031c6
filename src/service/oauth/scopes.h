/* The scopes that a sign-in may have, as words with spaces between. */
#pragma once

#include "auth/auth.h"
#include "base/arena.h"

#define OAUTH_SCOPE_PREFIX AUTH_DEFAULT_REALM ":"
#define OAUTH_SCOPE_READ OAUTH_SCOPE_PREFIX "read"
#define OAUTH_SCOPE_WRITE OAUTH_SCOPE_PREFIX "write"

/*
 * Of the words that a client sent, those that begin superset:, each once.  Others, such as openid,
 * give nothing here.  False if one is not superset:[KIND:]read or write, or they are too long.
 */
bool oauth_scopes_read(struct arena *, struct str asked, struct str *scopes);

/* What a sign-in gets for those: everything if there are none, and always some reading. */
struct str oauth_scopes_grant(struct arena *, struct str scopes, bool may_write);

bool oauth_scopes_write(struct str scopes);
