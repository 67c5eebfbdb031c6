/* How a client says who it is at the token and revocation endpoints. */
#pragma once

#include "base/json.h"

struct oauth_credentials {
	struct str id, secret;
};

/* From the Authorization header, which may be absent, and the form.  NULL, or a constant cause. */
const char *oauth_credentials_read(
    struct arena *, struct str header, const struct json *form, struct oauth_credentials *);
