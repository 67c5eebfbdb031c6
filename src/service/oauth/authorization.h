/*
 * A client's request that a person sign in.  Nothing is stored until they approve, so each page
 * carries the query along, and reads it again.
 */
#pragma once

#include "service/oauth/exchange.h"
#include "service/oauth/store.h"

struct oauth_authorization {
	/* Unless `error' is NULL, only these four and `is_local' hold. */
	const char *error; /* OAuth's code */
	const char *description; /* a phrase in lower case, which quotes no input */
	int status; /* for a page that shows it */
	const char *error_url; /* tells the client; NULL unless its redirect is registered */

	/* The client chose these, so a page must escape them. */
	const char *client_id, *client_name; /* never NULL */
	const char *client_host; /* that published the name; NULL if the client merely claims it */
	const char *redirect_uri;
	const char *destination; /* for people: its host, or a private scheme such as cursor: */
	bool is_local; /* it leads to a program on the person's own computer */
	bool asks_to_write; /* and the settings allow that */

	const char *state, *challenge;
	struct str scopes;
};

/*
 * Read a query string, which may wait for the database or the client's document.
 * Anyone can register a redirect, so a page follows `error_url' unasked only if it `is_local',
 * and otherwise offers it as a link.
 */
const struct oauth_authorization *oauth_authorization_read(
    const struct oauth_exchange *, struct str);

/* Where to send the browser, with a code; or NULL, and the store's `*reason'. */
const char *oauth_authorization_approve(const struct oauth_exchange *,
    const struct oauth_authorization *, const struct oauth_person *, bool is_read_only,
    const char **reason);

/* Where to send the browser, with access_denied. */
const char *oauth_authorization_deny(
    const struct oauth_exchange *, const struct oauth_authorization *);
