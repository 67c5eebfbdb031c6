/* A database's URI and engine parameters, as SQLAlchemy reads them. */
#pragma once

#include "base/json.h"

/* ENGINE[+DRIVER]://[USER[:MASK]@][HOST][:PORT][/DATABASE][?OPTIONS].  A missing part is empty. */
struct engine_uri {
	struct str driver;
	struct str user; /* decoded */
	struct str host; /* an IPv6 address has no brackets */
	int port; /* -1 if there is none */
	struct str database; /* as it is written */
	const struct json *options; /* an object of decoded strings, without the empty ones */
};

/* False if it is malformed, has a fragment, or repeats an option. */
bool engine_uri_read(struct arena *, struct str text, struct engine_uri *);

/* As in "https://host", without a port. */
const char *engine_uri_http_host(struct arena *, const struct engine_uri *, bool uses_tls);

/* Whether this parameter of create_engine() cannot change what a query returns. */
bool engine_param_is_harmless(struct str name);

/* Why a database with this setting is left to Superset.  `kind' is as in "URI option". */
const char *engine_unknown_setting(struct arena *, const char *kind, struct str name);
