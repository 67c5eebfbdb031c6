/* The parameters of an authorization request, apart from the client and its redirect. */
#pragma once

#include "base/json.h"

struct oauth_parameters {
	const char *error, *description; /* they quote no input; NULL if all is well */
	const char *state; /* NULL if there is none that can be sent back */
	const char *challenge;
	struct str scopes; /* from oauth_scopes_read() */
};

struct oauth_parameters oauth_parameters_read(
    struct arena *, const struct json *query, const char *resource);
