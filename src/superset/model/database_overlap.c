#include "superset/model/database_overlap.h"

/* PostgreSQL cuts a longer name, and so takes it for another. */
#define NAME_BYTES_MAX 63
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

/* Engines that read only their own servers.  Any other may federate those of the rest. */
static const struct family {
	const char *schemes;
	bool keeps_catalogs_apart; /* a connection reads only the one that it opened */
} families[] = {
	{ "postgresql postgres", true },
	{ "mysql mariadb", false },
	{ "mssql", false },
	{ "oracle", false },
	{ "sqlite", false },
	{ "snowflake", false },
	{ "bigquery", false },
};

static const struct family *
family_of(const struct database *database)
{
	for (size_t i = 0; i < nitems(families); i++)
		if (str_has_word(str_from(families[i].schemes), " ", database_engine(database)))
			return &families[i];
	return NULL;
}

/* The driver's options win over the URI's path, and so over a catalog. */
static bool
options_may_name_database(
    struct arena *arena, const struct database *database, struct str query, struct str secret_key)
{
	struct credentials credentials;

	if (str_contains(query, "dbname") || str_contains(query, "database") ||
	    database_credentials(arena, database, secret_key, &credentials) != NULL)
		return true;
	JSON_FOREACH (option, json_get(credentials.engine_params, "connect_args"))
		if (str_index(option->key, WORDS("dbname", "database", "dsn")) >= 0)
			return true;
	return false;
}

/* Of the database that a connection opens; STR_NONE if unsure. */
static struct str
opened_name(struct arena *arena, const struct database_catalog *place, struct str secret_key)
{
	struct str skipped, rest, query, name;

	str_cut(place->database.uri, "://", &skipped, &rest);
	str_cut(rest, "?", &rest, &query);
	str_cut(rest, "/", &skipped, &name);
	if (place->catalog.len > 0)
		name = place->catalog;
	if (name.len > NAME_BYTES_MAX || str_trim(name, NAME_BYTES).len > 0 || str_has_nul(name) ||
	    options_may_name_database(arena, &place->database, query, secret_key))
		return STR_NONE;
	return name;
}

bool
databases_may_overlap(struct arena *arena, const struct database_catalog *a,
    const struct database_catalog *b, struct str secret_key)
{
	const struct family *family = family_of(&a->database), *other = family_of(&b->database);
	struct str name, other_name;

	if (a->database.id == b->database.id || family == NULL || other == NULL)
		return true;
	if (family != other)
		return false;
	if (!family->keeps_catalogs_apart)
		return true;
	name = opened_name(arena, a, secret_key);
	other_name = opened_name(arena, b, secret_key);
	return name.len == 0 || other_name.len == 0 || str_eq(name, other_name);
}
