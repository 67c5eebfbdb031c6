/* Asking Superset who a person is. */
#pragma once

#include "superset/store/metadata.h"

enum login_outcome {
	LOGIN_ACCEPTED,
	LOGIN_REFUSED,
	LOGIN_FAILED, /* Superset or its database gave no usable answer, which is logged */
};

struct login {
	enum login_outcome outcome;
	struct str id, username; /* of an active user, as Superset spells them */
};

/* By the one method that auth_type names, which must be db or ldap. */
struct login login_by_password(
    struct superset *, struct http_client *, struct task *, struct str name, struct str password);

/* `cookies' is the value of a Cookie header that a browser sent to Superset's host. */
struct login login_by_session(
    struct superset *, struct http_client *, struct task *, struct str cookies);

/* The user's ID in the answer to a login, which is not verified; 0 if there is none. */
int64_t login_read_user_id(struct arena *, const struct json *answer);
