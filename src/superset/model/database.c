#include "superset/model/database.h"
#include "superset/store/secret.h"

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
