/* Signing in with a password, which Superset checks. */
#pragma once

#include "service/oauth/page.h"

/* Show the form, or take it.  Success starts a session, and leads back to the same address. */
void password_serve(struct page *);

/* Whether browsers reach this issuer without crossing a network unencrypted. */
bool password_suits_issuer(const char *issuer);

/* One text for all the spellings that Superset or a directory may take for one name. */
struct str password_name_key(struct arena *, struct str name);
