#include "superset/model/database.h"
#include "base/uuid.h"
#include "base/yield.h"
#include "superset/api/allows.h"
#include "superset/store/parameters.h"
#include "superset/store/secret.h"
#include "superset/store/statement_parts.h"
#include "superset/store/visible.h"

#define SELECT_VISIBLE \
	"SELECT" DATABASE ", b.expose_in_sqllab, b.allow_dml, b.allow_run_async FROM dbs b" \
	" WHERE (b.id = $4::bigint OR b.uuid = $5::uuid) AND %s"

/* Engines that have catalogs name the default one at the start of the URI's path. */
#define OR_DEFAULT_CATALOG(name) \
	" coalesce(nullif(" name ", ''), substring(b.sqlalchemy_uri FROM '://[^/]*/([^/?]*)'), '')"

/* clang-format off */
#define SELECT_DATASET_IDS \
	"SELECT t.table_name, min(t.id), max(t.catalog) FROM" FROM_DATASETS \
	" WHERE b.id = $9::bigint" \
	" AND" OR_DEFAULT_CATALOG("t.catalog") " =" OR_DEFAULT_CATALOG("$10::text") \
	" AND t.schema = $11::text AND ($12::text IS NULL OR t.table_name = $12)" \
	" AND coalesce(t.sql, '') = '' AND %s {live_dataset} GROUP BY 1"
/* clang-format on */

void
database_take(struct database *database, struct pg_rows *row)
{
	database->id = pg_take_int(row);
	database->name = pg_take_str(row);
	database->uri = pg_take_str(row);
	database->extra = pg_take_str(row);
	database->password = pg_take_str(row);
	database->encrypted_extra = pg_take_str(row);
	database->server_cert = pg_take_str(row);
	database->impersonates = pg_take_bool(row);
	database->has_tunnel = pg_take_bool(row);
}

bool
database_list(struct metadata *m, struct database **databases, size_t *count)
{
	struct pg_statement statement = { .sql = m->user.release->sql.databases };

	*count = 0;
	for (struct pg_rows row = metadata_query(m, statement); pg_next_row(&row);)
		database_take(ARENA_PUSH(m->arena, *databases, *count), &row);
	return m->error.code == ERROR_NONE;
}

const struct visible_database *
database_find(struct metadata *m, struct str identifier)
{
	bool asks = m->user.options->hooks == HOOKS_CUSTOM && m->user.guest == NULL;
	const char *sql =
	    visible_statement(m, SELECT_VISIBLE, asks ? "true" : visible_databases(m));
	const char *params[VISIBLE_PARAMS + 2] = { NULL };
	struct visible_database *found = ARENA_NEW(m->arena, struct visible_database);
	struct pg_rows row;
	int64_t id;

	visible_params(m, params);
	if (str_to_int(identifier, &id))
		params[VISIBLE_PARAMS] = arena_cstr(m->arena, identifier);
	params[VISIBLE_PARAMS + 1] = uuid_spell(m->arena, identifier);
	row = metadata_query(m, PG_STATEMENT(sql, params));
	if (!pg_next_row(&row))
		return NULL;
	database_take(&found->stored, &row);
	found->is_in_sql_lab = pg_take_bool(&row);
	found->allows_dml = pg_take_bool(&row);
	found->runs_async = pg_take_bool(&row);
	return !asks || api_shows(m, "database", found->stored.id) ? found : NULL;
}

const struct json *
database_dataset_ids(struct metadata *m, struct table_address *address)
{
	const char *params[] = { [VISIBLE_LIST_PARAMS] =
				     parameter_id(m->arena, address->database_id),
		arena_cstr(m->arena, address->catalog),
		arena_cstr(m->arena, address->schema),
		address->table.len > 0 ? arena_cstr(m->arena, address->table) : NULL };
	const char *sql = arena_printf(m->arena, SELECT_DATASET_IDS, visible_datasets(m));
	struct json *ids = json_new_object(m->arena);

	visible_list_params(m, params);
	for (struct pg_rows row = visible_list_query(m, PG_STATEMENT(sql, params));
	     pg_next_row(&row);) {
		struct str name = pg_take_str(&row);

		yield_at_pass(json_count(ids));
		json_set(ids, name, json_int(m->arena, pg_take_int(&row)));
		if (address->catalog.len == 0)
			address->catalog = pg_take_str(&row);
	}
	return m->error.code == ERROR_NONE ? ids : NULL;
}

struct str
database_engine(const struct database *database)
{
	struct str rest = database->uri, engine;

	str_next_word(&rest, "+:", &engine);
	return engine;
}

static bool
decrypt(struct arena *arena, struct str secret_key, struct str stored, struct str *plain)
{
	*plain = STR_NONE;
	return stored.len == 0 || secret_decrypt(arena, secret_key, stored, plain);
}

static const struct json *
read_object(struct arena *arena, struct str text)
{
	return text.len > 0 ? json_read_object(arena, text) : json_new_object(arena);
}

const char *
database_credentials(struct arena *arena, const struct database *database, struct str secret_key,
    struct credentials *credentials)
{
	const struct json *extra = read_object(arena, database->extra), *secure;
	struct json *params = json_new_object(arena);
	struct str secure_text;

	if (!decrypt(arena, secret_key, database->password, &credentials->password) ||
	    !decrypt(arena, secret_key, database->server_cert, &credentials->server_cert) ||
	    !decrypt(arena, secret_key, database->encrypted_extra, &secure_text))
		return "the secret key does not decrypt its credentials:"
		       " secret_key_file must hold Superset's SECRET_KEY";
	if (extra == NULL || (secure = read_object(arena, secure_text)) == NULL)
		return "its extra settings are not a JSON object";

	JSON_FOREACH (member, json_get(extra, "engine_params"))
		if (json_find(secure, member->key) == NULL)
			json_add(params, member->key, member->value);
	JSON_FOREACH (member, secure)
		json_add(params, member->key, member->value);
	credentials->engine_params = params;
	return NULL;
}
