/* The token endpoint, and revocation (RFC 7009). */
#pragma once

#include "service/oauth/exchange.h"

void oauth_serve_token(struct oauth_exchange *);
void oauth_serve_revocation(struct oauth_exchange *);
