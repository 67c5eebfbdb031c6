/* What a client says of itself (RFC 7591), as it registers or in its document. */
#pragma once

#include "base/json.h"

#define OAUTH_CLIENT_MAX_BYTES 8192

struct oauth_client_metadata {
	/* Unless `error' is NULL, only these two hold. */
	const char *error, *description; /* constants */

	struct str name;
	const struct json *redirect_uris;
	const char *auth_method; /* at the token endpoint */
};

extern const char *const oauth_auth_methods[], *const oauth_grant_types[];

struct oauth_client_metadata oauth_read_registration(struct arena *, struct str text);

/* A document serves other servers too, so it may list redirects that are not allowed here. */
struct oauth_client_metadata oauth_read_document(struct arena *, struct str text, struct str url);
