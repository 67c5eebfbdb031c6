#include "superset/write/dashboard.h"
#include "superset/api/allows.h"
#include "superset/model/settings_cache.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/write/image.h"
#include "superset/write/members.h"
#include "superset/write/tags.h"

static const char *const columns[] = { "dashboard_title", "description", "slug", "published",
	"position_json", "json_metadata", "css", "certified_by", "certification_details" };

/* clang-format off */

#define HAS_VERSIONS "SELECT to_regclass('dashboards_version') IS NOT NULL"

static const char lock_sql[] = HAS_VERSIONS " FROM dashboards WHERE id = $1 FOR UPDATE";

static const char insert_sql[] =
	"INSERT INTO dashboards (id, uuid, created_on, created_by_fk, published)"
	" VALUES ($1, gen_random_uuid(), $2, $3, false)";

/* Whether the tags $2 are those of the dashboard $1, may be set by the roles $3, and all exist. */
static const char check_tags_sql[] =
	"SELECT held @> $2::bigint[] AND held <@ $2::bigint[],"
	" EXISTS (SELECT FROM" PERMISSIONS " WHERE r.role_id = ANY ($3::int[])"
	"  AND (p.name, v.name) IN (('can_write', 'Tag'), ('can_tag', 'Dashboard'))),"
	" ARRAY(SELECT id::bigint FROM tag WHERE type::text = 'custom' AND id = ANY ($2::bigint[]))"
	"  @> $2::bigint[]"
	" FROM (SELECT ARRAY(SELECT g.id::bigint FROM tag g, tagged_object o"
	"  WHERE " ITS_TAGS("dashboard") " AND g.type::text = 'custom')) AS present (held)";

static const char attach_tags_sql[] = ATTACH("dashboard", "g.id = ANY ($4::bigint[])");
static const char detach_tags_sql[] =
	DETACH("dashboard", "g.type::text = 'custom' AND g.id <> ALL ($2::bigint[])");

/* A dashboard can lend its charts' data to its viewers, so only a reader of the data may add one. */
#define USABLE_CHARTS(open) \
	"SELECT s.id, s.slice_name, s.viz_type, s.uuid, is_member, NOT (true {live_chart})," \
	" CASE WHEN NOT is_member THEN s.params END, s.datasource_id" \
	" FROM (SELECT id, bool_or(is_member) FROM (" \
	"  SELECT slice_id, true FROM dashboard_slices WHERE dashboard_id = $3" \
	"  UNION ALL SELECT unnest($4::bigint[]), false) AS both_lists (id, is_member) GROUP BY id)" \
	"  AS named (id, is_member) JOIN slices s ON s.id = named.id" \
	" WHERE is_member OR true {live_chart} AND ($5 OR " open " EXISTS (SELECT FROM tables t" \
	"  JOIN dbs b ON b.id = t.database_id" \
	"  WHERE t.id = s.datasource_id AND s.datasource_type = 'table' {live_dataset}" \
	"  AND (" OWNED " OR" GRANTED("t") "))) ORDER BY s.id"

static const char *const usable_charts_sql[] = {
	USABLE_CHARTS(""),
	USABLE_CHARTS("(EXISTS (SELECT FROM chart_editors WHERE chart_id = s.id AND {is_editor})"
	    " OR (SELECT bool_or({is_viewer}) FROM chart_viewers WHERE chart_id = s.id) IS NOT FALSE)"
	    " AND"),
};

static const char link_charts_sql[] =
	"INSERT INTO dashboard_slices (dashboard_id, slice_id)"
	" SELECT $1::int, unnest($2::int[])"
	" EXCEPT SELECT dashboard_id, slice_id FROM dashboard_slices WHERE dashboard_id = $1::int";

static const char unlink_charts_sql[] =
	"DELETE FROM dashboard_slices WHERE dashboard_id = $1 AND slice_id <> ALL ($2::int[])";

/* clang-format on */

struct pg_rows
dashboard_write_read_tags(struct metadata *m, int64_t id, const struct json *tag_ids)
{
	return metadata_query(m,
	    PG_PREPARED(check_tags_sql, parameter_id(m->arena, id),
		parameter_ids(m->arena, tag_ids), m->user.role_ids.ptr));
}

static enum error_code
set_tags(const struct object_write *w, const char *id, const char *now, const struct json *tag_ids)
{
	struct metadata *m = w->metadata;
	const char *wanted = parameter_ids(m->arena, tag_ids);
	struct pg_rows row = dashboard_write_read_tags(m, w->id, tag_ids);

	if (!pg_next_row(&row))
		return ERROR_METADATA;
	if (pg_take_bool(&row))
		return ERROR_NONE;
	if (!pg_take_bool(&row))
		return ERROR_TAGS_FORBIDDEN;
	if (!pg_take_bool(&row))
		return ERROR_TAG_MISSING;
	transaction_add(m, PG_PREPARED(detach_tags_sql, id, wanted));
	transaction_add(m, PG_PREPARED(attach_tags_sql, id, now, m->user.id.ptr, wanted));
	return ERROR_NONE;
}

static void
set_columns(struct metadata *m, const char *id, const char *now, const struct json *changes)
{
	const char *params[3 + nitems(columns)] = { id, now, m->user.id.ptr };
	struct pg_statement update = { .params = params, .param_count = 3 };
	struct buf sql = { .arena = m->arena };

	buf_puts(&sql, "UPDATE dashboards SET changed_on = $2, changed_by_fk = $3");
	for (size_t i = 0; i < nitems(columns); i++) {
		const struct json *value = json_get(changes, columns[i]);

		if (value == NULL)
			continue;
		if (json_is(value, JSON_BOOL))
			params[update.param_count] = json_is_true(value) ? "true" : "false";
		else
			params[update.param_count] = json_str(value).ptr;
		buf_printf(&sql, ", %s = $%zu", columns[i], ++update.param_count);
	}
	buf_puts(&sql, " WHERE id = $1");
	update.sql = buf_str(&sql).ptr;
	pg_session_queue(&m->session, update);
}

static void
insert(struct metadata *m, int64_t id, const char *now)
{
	const char *key = parameter_id(m->arena, id);

	transaction_add(m, PG_PREPARED(insert_sql, key, now, m->user.id.ptr));
	members_change(m, MEMBER_OWNER, id,
	    JSON_ARRAY_OF(m->arena, json_number(m->arena, m->user.id)), json_new_array(m->arena));
	tags_update(m, TAGS_DASHBOARD_TYPE, key, now);
}

/* A role that may not delete links can still add some, so it deletes only when one must go. */
static void
set_charts(const struct object_write *w, const char *key, const struct json *chart_ids)
{
	struct metadata *m = w->metadata;
	const char *wanted = parameter_ids(m->arena, chart_ids);
	const struct dashboard_change *change = w->change;

	transaction_add(m, PG_PREPARED(link_charts_sql, key, wanted));
	if (change == NULL || !change->keeps_charts)
		transaction_add(m, PG_PREPARED(unlink_charts_sql, key, wanted));
}

static enum error_code
write_rows(struct object_write *w, const struct json *changes)
{
	struct metadata *m = w->metadata;
	const char *key = parameter_id(m->arena, w->id != 0 ? w->id : w->new_id);
	const char *now = parameter_now(m->arena);
	const struct json *tags = json_get(changes, "tags"), *charts = json_get(changes, "charts");
	enum implied_tags owners =
	    m->user.release->traits.subjects ? TAGS_DASHBOARD_EDITORS : TAGS_DASHBOARD_OWNERS;
	enum error_code code = tags != NULL ? set_tags(w, key, now, tags) : ERROR_NONE;

	if (code != ERROR_NONE)
		return code;
	if (w->id == 0)
		insert(m, w->new_id, now);
	if (charts != NULL)
		set_charts(w, key, charts);
	set_columns(m, key, now, changes);
	tags_update(m, owners, key, now);
	return ERROR_NONE;
}

static void *
find(struct metadata *m, int64_t id)
{
	return dashboard_find_by_id(m, id);
}

static void *
read_back(struct metadata *m, int64_t id)
{
	struct dashboard *saved = dashboard_find_by_id(m, id);

	return saved != NULL && dashboard_load_contents(m, saved) ? saved : NULL;
}

static void
read_details_ahead(struct metadata *m, int64_t id, bool is_read_back)
{
	settings_cache_read_ahead(m, id);
	if (is_read_back)
		dashboard_load_contents(m, &(struct dashboard){ .id = id });
}

static enum error_code
check(const struct object_write *w)
{
	const struct user *user = &w->metadata->user;
	const struct dashboard *dashboard = w->object;

	if (dashboard == NULL && w->id == 0)
		return user->options->hooks == HOOKS_CUSTOM ||
			user_can(user, "write", "Dashboard") ?
		    ERROR_NONE :
		    ERROR_DENIED;
	if (dashboard == NULL)
		return ERROR_NOT_FOUND;
	if (user->options->hooks == HOOKS_CUSTOM)
		return ERROR_NONE;
	return user_can(user, "write", "Dashboard") && (user->is_admin || dashboard->acl.is_owner) ?
	    ERROR_NONE :
	    ERROR_DENIED;
}

const struct object_kind object_dashboard = {
	.name = "dashboard",
	.lock_sql = lock_sql,
	.new_id_sql = "SELECT nextval('dashboards_id_seq')",
	.image_sql = image_dashboard_sql,
	.find = find,
	.read_back = read_back,
	.read_details_ahead = read_details_ahead,
	.check = check,
	.write_rows = write_rows,
	.send = dashboard_write_send,
};

bool
dashboard_write_has_versions(struct metadata *m)
{
	return str_is(metadata_read_one(m, (struct pg_statement){ .sql = HAS_VERSIONS }), "t");
}

/* `asked' remembers the answers on datasets, which many charts share. */
static bool
superset_shows(struct metadata *m, struct json *asked, int64_t chart_id, int64_t dataset_id)
{
	struct str key = str_from(parameter_id(m->arena, dataset_id));

	if (json_find(asked, key) == NULL)
		json_add(asked, key, json_boolean(api_shows(m, "dataset", dataset_id)));
	return json_is_true(json_find(asked, key)) && api_shows(m, "chart", chart_id);
}

struct json *
dashboard_write_usable_charts(struct metadata *m, int64_t id, const struct json *chart_ids)
{
	const struct release *release = m->user.release;
	bool asks = m->user.options->hooks == HOOKS_CUSTOM;
	const char *params[] = { m->user.role_ids.ptr, m->user.editor_ids.ptr,
		parameter_id(m->arena, id), parameter_ids(m->arena, chart_ids),
		m->user.is_admin || asks ? "true" : "false" };
	struct pg_statement select = PG_STATEMENT(statements_fill(m->arena, &release->sql.gaps,
						      usable_charts_sql[release->traits.subjects]),
	    params);
	struct json *charts = json_new_object(m->arena), *asked = json_new_object(m->arena);

	for (struct pg_rows row = metadata_query(m, select); pg_next_row(&row);) {
		struct json *chart = json_new_object(m->arena);
		int64_t chart_id = pg_take_int(&row);

		json_put_str(chart, "slice_name", pg_take_str(&row));
		json_put_str(chart, "viz_type", pg_take_str(&row));
		json_put_str(chart, "uuid", pg_take_str(&row));
		json_put_bool(chart, "is_member", pg_take_bool(&row));
		json_put_bool(chart, "is_deleted", pg_take_bool(&row));
		json_put_str(chart, "params", pg_take_str(&row));
		if (!asks || json_is_true(json_get(chart, "is_member")) ||
		    superset_shows(m, asked, chart_id, pg_take_int(&row)))
			json_add(charts, str_from(parameter_id(m->arena, chart_id)), chart);
	}
	return m->error.code == ERROR_NONE ? charts : NULL;
}
