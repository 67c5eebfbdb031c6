/* What the sign-in server says of itself (RFC 8414). */
#pragma once

#include "service/oauth/exchange.h"

#define OAUTH_METADATA_PATH "/.well-known/oauth-authorization-server"

/* Whether it is that path, alone or followed by the issuer's own. */
bool oauth_is_metadata_path(const char *issuer, struct str path);

void oauth_serve_metadata(struct oauth_exchange *);
