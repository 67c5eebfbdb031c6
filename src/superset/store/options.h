/* The [superset] section: what Superset's Python configuration says and its database cannot. */
#pragma once

#include "base/str.h"

/* A flag that the operator did not name takes whichever side reveals less. */
enum feature {
	FEATURE_UNSTATED,
	FEATURE_ON,
	FEATURE_OFF,
};

struct features {
	enum feature templates; /* ENABLE_TEMPLATE_PROCESSING */
	enum feature dashboard_rbac; /* DASHBOARD_RBAC */
	enum feature embedded; /* EMBEDDED_SUPERSET */
	enum feature soft_delete; /* SOFT_DELETE */
	enum feature viewers; /* ENABLE_VIEWERS */
	enum feature promiscuous_viewers; /* VIEWER_PROMISCUOUS_MODE */
	enum feature guest_revocation; /* GUEST_TOKEN_REVOCATION_ENABLED */
	enum feature alert_reports; /* ALERT_REPORTS */
	enum feature email_prefix; /* IMPERSONATE_WITH_EMAIL_PREFIX */
	enum feature tagging; /* TAGGING_SYSTEM */
	enum feature grid_table; /* AG_GRID_TABLE_ENABLED */
	enum feature granular_exports; /* GRANULAR_EXPORT_CONTROLS */
};

enum hooks {
	HOOKS_NONE,
	HOOKS_CUSTOM, /* Python code changes queries or access, so only Superset can decide */
};

enum auth_type {
	AUTH_TYPE_OTHER, /* Superset's own page takes no password, or asks for more than one */
	AUTH_TYPE_DB,
	AUTH_TYPE_LDAP,
};

struct superset_options {
	const char *metadata; /* a libpq URI or keyword string; libpq's PG* variables are ignored */
	struct str metadata_password; /* from metadata_password_file */
	int64_t connections; /* to the metadata database; 1 to 1000, default 8 */
	const char *accept_revision; /* one that is not known, which the operator vouches for */
	struct str secret_key; /* from secret_key_file */
	int hooks; /* enum hooks: none or custom */
	int auth_type; /* enum auth_type */
	const char *const *fab_roles; /* the keys of FAB_ROLES, ended by NULL; may be NULL */
	const char *const *jinja_context_addons; /* those of JINJA_CONTEXT_ADDONS, likewise */
	const char *const *hidden_users; /* EXCLUDE_USERS_FROM_LISTS, likewise */
	const char *url; /* of the API, without a final slash; or NULL */
	const char *public_url; /* of links, likewise; by default `url' */
	int64_t timeout; /* seconds, for a request to the API */
	struct str jwt_secret_key; /* JWT_SECRET_KEY, if the site does not sign with secret_key */
	struct features features;
	int64_t poll_interval; /* seconds between askings; 1 to 600, default 10 */
	const char *admin_role; /* AUTH_ROLE_ADMIN, default Admin */
	int64_t filter_row_limit; /* NATIVE_FILTER_DEFAULT_ROW_LIMIT, default 1000 */
	int64_t row_limit; /* ROW_LIMIT, default 50000: for a query that names no limit */
	int64_t sql_max_row; /* SQL_MAX_ROW, default 100000 */
	const char *guest_role; /* GUEST_ROLE_NAME */

	bool allow_standby; /* default no: a standby may still show a withdrawn grant */
	bool accepts_any_revision; /* not a setting: for an audit, never for serving */
	bool extra_editors_resolver; /* EXTRA_EDITORS_RESOLVER is set */
	bool assume_features; /* until Superset has told its own; default no */
	bool usernames_ignore_case; /* AUTH_USERNAME_CI, default yes */
	bool states_filter_row_limit, states_sql_max_row; /* else Superset's own are taken */

	/* Superset's clock; see wall_clock.h. */
	const char *time_zone; /* or NULL */
	bool has_utc_offset; /* not a setting: Superset has told it */
	int64_t utc_offset; /* seconds east of UTC, at present */
};
