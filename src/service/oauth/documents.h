/*
 * Client ID metadata documents.  Anyone can name one, so fetches go only to public addresses, and
 * are limited in size, time, number and rate.
 */
#pragma once

#include "service/oauth/client_metadata.h"
#include "service/oauth/exchange.h"

/* What one process remembers of its fetches.  It belongs to the arena. */
struct oauth_documents *oauth_documents_new(struct arena *, struct http_client *);

struct oauth_client_metadata oauth_documents_find(const struct oauth_exchange *, struct str url);
