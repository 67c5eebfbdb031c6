#include <string.h>

#include "base/base64.h"
#include "superset/model/dataset.h"
#include "superset/model/hashid.h"
#include "superset/model/permalink.h"
#include "superset/model/python_json.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/store/transaction.h"
#include "superset/store/uuid.h"

#define KEY_MAX 64
#define SALT_BYTES 48

/* A stored value up to this length is fetched before its call is judged. */
#define SHORT_VALUE_BYTES 16384

/* What one byte of dense JSON takes while it is fetched and parsed. */
#define MEMORY_PER_BYTE 48

/* clang-format off */

#define INSERT_VALUE "INSERT INTO key_value (value, created_on, created_by_fk, uuid, resource)"

/* $1 and $2 are the UUIDs that SHA-256 and MD5 give its row.  Then whether it is SHA-256's. */
static const char salt_sql[] = SELECT_SHARED(STORED_VALUE ", uuid = $1::uuid", "$1", "$2");

/* $1 its ID, $2 the time now, $3 its resource, $4 the longest to fetch. */
static const char read_sql[] =
	"SELECT" STORED_VALUE_UP_TO("$4") " FROM key_value WHERE resource = $3 AND id = $1::bigint"
	" AND (expires_on IS NULL OR expires_on > $2)";

/* $1 the value as text, $2 the time now, $3 the user's ID, $4 its UUID. */
static const char add_salt_sql[] =
	INSERT_VALUE " VALUES (convert_to($1, 'UTF8'), $2, $3, $4, 'app')"
	" ON CONFLICT (uuid) DO NOTHING";

/* To the row $1 from the row $2. */
static const char copy_salt_sql[] =
	INSERT_VALUE " SELECT value, created_on, created_by_fk, $1::uuid, resource"
	" FROM key_value WHERE uuid = $2 ON CONFLICT (uuid) DO NOTHING";

/* As add_salt_sql, and $5 its resource. */
static const char store_sql[] =
	INSERT_VALUE " VALUES (convert_to($1, 'UTF8'), $2, $3, $4, $5)"
	" ON CONFLICT (uuid) DO UPDATE"
	" SET value = excluded.value, expires_on = NULL, changed_on = $2, changed_by_fk = $3"
	" RETURNING id";

/* clang-format on */

/* Each kind of permalink has a salt of its own. */
struct permalink_kind {
	const char *resource;
	const char *class_name; /* on which a reader needs can_read */
	const char *salt_uuids[2]; /* by SHA-256, and by MD5 */
};

static const struct permalink_kind of_dashboard = { "dashboard_permalink",
	"DashboardPermalinkRestApi",
	{ "df372616-687b-3304-b8a3-46055dface5a", "ca4e4125-7261-3c4b-ad75-9da40b3d6dda" } };
static const struct permalink_kind of_explore = { "explore_permalink", "ExplorePermalinkRestApi",
	{ "d2142f40-805b-3878-9238-b0598cfd751e", "ebc919d5-7c84-36a5-9bb8-785d3ab43385" } };

/* Others run while a long value is parsed, so its memory is set aside first. */
static const struct json *
decode_value(struct metadata *m, struct str base64)
{
	const struct json *value;
	struct arena *reserved;
	struct str bytes;

	if (!base64_decode(m->arena, base64, BASE64_PADDED, &bytes))
		return NULL;
	if ((reserved = metadata_reserve(m, json_expected_size(bytes, JSON_LIMITS))) == NULL)
		return NULL;
	value = json_read(m->arena, bytes, NULL);
	arena_clear(reserved);
	return value;
}

/* Memory is set aside for a long value before it is fetched, so that a refusal costs little. */
const struct json *
stored_value_read(struct metadata *m, struct pg_statement statement)
{
	const char **params = arena_array(m->arena, statement.param_count + 1, sizeof(*params));
	int64_t length = SHORT_VALUE_BYTES;
	struct arena *reserved = NULL;

	memcpy(params, statement.params, statement.param_count * sizeof(*params));
	statement.params = params;
	statement.param_count++;
	for (;;) {
		struct pg_rows row;
		struct str base64;

		params[statement.param_count - 1] = parameter_id(m->arena, length);
		row = metadata_query(m, statement);
		if (reserved != NULL)
			arena_clear(reserved);
		if (!pg_next_row(&row))
			return NULL;
		if ((base64 = pg_take_str(&row)).ptr != NULL)
			return decode_value(m, base64);
		length = pg_take_int(&row);
		if (length == 0 ||
		    (reserved = metadata_reserve(m, (size_t)length * MEMORY_PER_BYTE)) == NULL)
			return NULL;
	}
}

static struct permalink_salt
read_salt(struct metadata *m, const struct permalink_kind *kind)
{
	struct pg_statement statement = PG_STATEMENT(salt_sql, kind->salt_uuids);
	struct permalink_salt salt = { 0 };

	for (struct pg_rows row = metadata_query_cached(m, statement); pg_next_row(&row);) {
		salt.text = json_str(decode_value(m, pg_take_str(&row)));
		salt.is_of_sha256 = pg_take_bool(&row);
	}
	return salt;
}

/* A guest's host passes the key, and the token limits it to its own dashboards. */
static const struct json *
read_value(struct metadata *m, const struct permalink_kind *kind, struct str key)
{
	bool may_read = m->user.guest != NULL || user_can(&m->user, "read", kind->class_name);
	struct str salt = may_read && key.len <= KEY_MAX ? read_salt(m, kind).text : STR_NONE;
	const char *params[] = { NULL, parameter_now(m->arena), kind->resource };
	int64_t id;

	if (salt.len == 0 || !hashid_decode(m->arena, salt, key, &id))
		return NULL;
	params[0] = parameter_id(m->arena, id);
	return stored_value_read(m, PG_STATEMENT(read_sql, params));
}

const struct json *
permalink_find_explore(struct metadata *m, struct str key)
{
	return read_value(m, &of_explore, key);
}

const struct permalink *
permalink_find(struct metadata *m, struct str key)
{
	const struct permalink *in_url = m->attempt != NULL ? m->attempt->url_state : NULL;
	const struct json *value, *dashboard;
	struct permalink *permalink;

	if (in_url != NULL && str_eq(key, in_url->url))
		return in_url;
	value = read_value(m, &of_dashboard, key);
	dashboard = json_get(value, "dashboardId");
	if (json_scalar_text(dashboard).ptr == NULL)
		return NULL;
	permalink = ARENA_NEW(m->arena, struct permalink);
	*permalink = (struct permalink){ key, json_scalar_text(dashboard),
		.state = json_get(value, "state") };
	return permalink;
}

bool
permalink_is_of(struct arena *arena, const struct permalink *permalink, const struct dashboard *d)
{
	struct str named = permalink->dashboard;

	return named.len > 0 &&
	    (str_eq(named, d->uuid) || str_eq(named, d->slug) ||
		str_is(named, parameter_id(arena, d->id)));
}

static void
add_salt(struct metadata *m, const struct permalink_kind *kind)
{
	const struct json *salt = json_string(m->arena, base64_random(m->arena, SALT_BYTES));
	const char *params[] = { json_text(m->arena, salt).ptr, parameter_now(m->arena),
		m->user.id.ptr, kind->salt_uuids[1] };

	metadata_read_one(m, PG_STATEMENT(add_salt_sql, params));
}

static bool
is_ready(const struct metadata *m, struct permalink_salt salt)
{
	return salt.text.len > 0 && (salt.is_of_sha256 || !m->user.release->hashes_with_sha256);
}

/* The salt does not exist until permalinks are first used. */
static struct permalink_salt
ensure_salt(struct metadata *m, const struct permalink_kind *kind)
{
	const struct release *release = m->user.release;
	struct permalink_salt salt = read_salt(m, kind);

	if (is_ready(m, salt))
		return salt;
	if (salt.text.len == 0)
		add_salt(m, kind);

	/* With both rows, Superset finds it whichever algorithm it is set to. */
	if (release->hashes_with_sha256)
		metadata_read_one(m, PG_STATEMENT(copy_salt_sql, kind->salt_uuids));

	/* Another writer's may have come first. */
	return read_salt(m, kind);
}

/* A version 3 UUID of the user and the value, in a namespace made from the salt. */
static const char *
entry_uuid(struct arena *arena, struct permalink_salt salt, const struct user *user,
    const struct json *value)
{
	const struct json *pair = JSON_ARRAY_OF(arena, json_number(arena, user->id), value);

	return uuid_from_name(arena, salt.text, salt.is_of_sha256, python_json(arena, pair));
}

/* Storing a value twice changes nothing, so the commit may go in the first round trip. */
static struct str
store(struct metadata *m, const struct permalink_kind *kind, struct permalink_salt salt,
    const struct json *value)
{
	const char *params[] = { NULL, parameter_now(m->arena), m->user.id.ptr, NULL,
		kind->resource };
	struct pg_statement insert = PG_STATEMENT(store_sql, params);
	struct pg_rows row;

	if (!transaction_begin(m))
		return STR_NONE;
	if (!is_ready(m, salt) && (salt = ensure_salt(m, kind)).text.len == 0) {
		metadata_stop(m, ERROR_METADATA, "the salt of Superset's permalinks is damaged");
		return STR_NONE;
	}
	params[0] = python_json(m->arena, value).ptr;
	params[3] = entry_uuid(m->arena, salt, &m->user, value);
	insert.prepare = true;
	pg_session_read_ahead(&m->session, true);
	metadata_query(m, insert);
	pg_session_read_ahead(&m->session, false);
	if (transaction_save(m) != ERROR_NONE)
		return STR_NONE;
	row = metadata_query(m, insert);
	metadata_close(m);
	return pg_next_row(&row) ? hashid_encode(m->arena, salt.text, pg_take_int(&row)) : STR_NONE;
}

void
permalink_prefetch_salt(struct metadata *m)
{
	metadata_prefetch(m, PG_STATEMENT(salt_sql, of_dashboard.salt_uuids));
}

static struct permalink_salt
salt_in_snapshot(struct metadata *m, const struct permalink_kind *kind)
{
	return m->is_closed ? (struct permalink_salt){ 0 } : read_salt(m, kind);
}

struct permalink_salt
permalink_salt(struct metadata *m)
{
	return salt_in_snapshot(m, &of_dashboard);
}

struct str
permalink_store(struct metadata *m, struct permalink_salt salt, const struct dashboard *dashboard,
    const struct json *state)
{
	struct json *value = json_new_object(m->arena);

	json_put_str(value, "dashboardId",
	    dashboard->uuid.len > 0 ? dashboard->uuid :
				      json_scalar_text(json_int(m->arena, dashboard->id)));
	json_put(value, "state", state);
	return store(m, &of_dashboard, salt, value);
}

struct str
permalink_store_explore(
    struct metadata *m, int64_t dataset_id, int64_t chart_id, const struct json *form_data)
{
	struct json *value = json_new_object(m->arena);

	json_put(value, "chartId", chart_id != 0 ? json_int(m->arena, chart_id) : NULL);
	json_put_int(value, "datasourceId", dataset_id);
	json_put_cstr(value, "datasourceType", "table");
	dataset_put_in_form(value, dataset_id);
	json_put(json_put_object(value, "state"), "formData", form_data);
	return store(m, &of_explore, salt_in_snapshot(m, &of_explore), value);
}
