/* The pages for people.  Each takes GET, and the POST of its own forms. */
#pragma once

#include "service/oauth/exchange.h"

#define OAUTH_CLIENTS_PATH "/oauth/clients"

/* Asks whether a client may act for the person. */
void oauth_serve_consent(struct oauth_exchange *);

/* Lists, revokes and makes what acts for the person. */
void oauth_serve_clients(struct oauth_exchange *);
