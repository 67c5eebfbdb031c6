/* The parts of a URL or an address.  Splitting decodes nothing; callers check the characters. */
#pragma once

#include "base/arena.h"

/* SCHEME://AUTHORITY/PATH.  A part that is missing is empty. */
struct url {
	struct str scheme, authority;
	struct str origin; /* the scheme and the authority together */
	struct str path; /* without slashes at its ends */
};

struct url url_split(struct str);

/* Whether the scheme is http or https, and there is an authority. */
bool url_is_http(struct url);

/* The host of HOST[:PORT] or [HOST][:PORT].  `*port' is -1 unless a valid one follows. */
struct str url_host(struct str authority, int *port);

/* The port that http or https implies; -1 for any other scheme. */
int url_default_port(struct str scheme);

/* SCHEME://AUTHORITY as a browser writes it: without that port. */
struct str url_without_default_port(struct str origin);

bool url_is_loopback(struct str authority);

/* Undo percent-encoding.  The result may hold NUL. */
struct str url_decode(struct arena *, struct str, bool plus_is_space);

/* Percent-encode all but letters, digits and -._~ */
const char *url_encode(struct arena *, struct str);
