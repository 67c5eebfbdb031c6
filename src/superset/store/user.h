/* A Superset user, as one call sees them. */
#pragma once

#include "base/json.h"
#include "loop/wait_list.h"
#include "pg/rows.h"
#include "superset/store/options.h"
#include "superset/store/release.h"

/* What Superset's API has shown, in this call, of whom it takes the user for. */
struct identity_proof {
	bool is_recognised;
	char closed_kind[32]; /* of object, which it refuses to anonymous requests */
	bool is_sought; /* by one of the call's tasks, for which the others wait */
	struct wait_list waiting;
};

struct user {
	struct str id; /* in decimal; a guest has none */
	struct str username, email;
	struct str key; /* what fair queues know them by */

	/* PostgreSQL arrays.  With subjects the last two hold those; before, the user and the
	 * roles. */
	struct str role_ids;
	struct str editor_ids; /* by which an object names them as its editor */
	struct str ruled_ids; /* by which a row rule names them */

	bool is_admin;
	struct str permissions; /* "can_read on Chart,..." */
	struct str role_names; /* a JSON list */
	bool has_all_data; /* a role gives all_datasource_access or all_database_access */
	const struct json *guest; /* a guest token's claims */
	struct str guest_token;
	bool token_reads_datasets; /* the scopes of their token allow it */
	bool skips_result_cache; /* in this call */
	struct identity_proof *proof; /* NULL outside a call */

	/* Whose rules bind them. */
	const struct release *release;
	const struct superset_options *options;
};

void user_take(struct user *, struct pg_rows *);

/* Whether a role gives can_<method> on one of the classes that the tools deal with. */
bool user_can(const struct user *, const char *method, const char *class_name);

/*
 * Whether a grant on a dataset, schema, catalog or database puts it in the user's lists.
 * Before subjects Superset looks those up by the user's ID, which a guest lacks.
 */
bool user_lists_by_grants(const struct user *);

/* A restricted user is not told which datasets and columns lie behind a dashboard. */
bool user_is_restricted(const struct user *);

/* Whether FAB_ROLES defines one of their roles, whose stored permissions Superset then ignores. */
bool user_has_fab_role(struct arena *, const struct user *);
