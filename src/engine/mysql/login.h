/* Where a server is and who asks it, as Superset's driver would work that out.  No I/O. */
#pragma once

#include "engine/engine.h"

/* The values of ssl_mode, from the weakest. */
enum mysql_tls {
	TLS_DISABLED,
	TLS_PREFERRED,
	TLS_REQUIRED,
	TLS_VERIFY_CA,
	TLS_VERIFY_IDENTITY,
};

/* A text that is not given is NULL. */
struct mysql_login {
	const char *host; /* NULL for a Unix socket */
	const char *socket; /* its path, unless that is the usual one */
	int port;
	const char *user, *password, *database;
	int64_t timeout_ms; /* for connecting */
	const char *charset; /* "utf8mb4", or a name for the UTF-8 that stops at three bytes */

	enum mysql_tls tls;
	const char *ca, *capath, *cert, *key, *cipher;
};

/* NULL, and `*cause', if the database has a setting whose effect is not reproduced. */
struct mysql_login *mysql_login(struct arena *, const struct backend_request *, const char **cause);
