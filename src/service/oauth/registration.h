/* Dynamic client registration (RFC 7591), which is open to anyone. */
#pragma once

#include "service/oauth/exchange.h"

void oauth_serve_registration(struct oauth_exchange *);
