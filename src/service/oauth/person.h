/* Who is at the browser.  Superset decides, by their session with it or by their password. */
#pragma once

#include "service/oauth/page.h"

/*
 * Set the page's `person' and `form'.  Returns false if it has replied instead: to ask them to
 * sign in, to sign them in or out, or to refuse a form.
 */
bool person_identify(struct page *);

/* Add who is signed in, and a way to sign out. */
void person_add_footer(struct page *);

/* Whether the pages have Superset's own origin, and so are sent its cookies. */
bool person_uses_superset_session(
    struct arena *, const char *issuer, const struct superset_options *);
