#include "superset/write/chart.h"
#include "superset/access/access.h"
#include "superset/model/permalink.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/write/image.h"
#include "superset/write/record.h"
#include "superset/write/tags.h"

/* clang-format off */

/* Where a row is stamped, $1 is the time now and $2 the user's ID. */
#define SAVED "changed_on = $1, changed_by_fk = $2, last_saved_at = $1, last_saved_by_fk = $2"

static const char insert_sql[] =
	"INSERT INTO slices (id, uuid, created_on, created_by_fk, datasource_type, description,"
	" cache_timeout) VALUES ($3, coalesce($4::uuid, gen_random_uuid()), $1, $2, 'table', $5, $6)";

static const char name_sql[] =
	"UPDATE slices SET slice_name = coalesce($4, slice_name), " SAVED " WHERE id = $3";

static const char settings_sql[] =
	"UPDATE slices SET viz_type = $2, params = $3, query_context = $4,"
	" datasource_id = t.id, datasource_type = 'table', datasource_name =" DATASET_NAME
	" FROM tables t WHERE slices.id = $1 AND t.id = $5";

static const char permissions_sql[] =
	"UPDATE slices s SET perm = t.perm, schema_perm = t.schema_perm, catalog_perm = t.catalog_perm"
	" FROM tables t WHERE s.id = $1 AND t.id = s.datasource_id AND s.datasource_type = 'table'";

static const char owner_sql[] = "INSERT INTO slice_user (slice_id, user_id) VALUES ($1, $2)";

static const char dashboards_sql[] =
	"SELECT count(*) FROM dashboards d WHERE d.id IN"
	" (SELECT dashboard_id FROM dashboard_slices WHERE slice_id = $1::bigint) {live_dashboard}";

/* clang-format on */

bool
chart_params_are_unreadable(struct metadata *m, const struct saved_chart *chart)
{
	const char *id[] = { parameter_id(m->arena, chart->id) };

	return !json_is(chart->params, JSON_OBJECT) &&
	    metadata_read_one(m, PG_STATEMENT("SELECT btrim(params) FROM slices WHERE id = $1", id))
		.len > 0;
}

static int64_t
count_dashboards(struct metadata *m, const struct chart_change *change)
{
	const char *id[] = { change->chart != NULL ? parameter_id(m->arena, change->chart->id) :
						     NULL };
	const char *sql = statements_fill(m->arena, &m->user.release->sql.gaps, dashboards_sql);
	int64_t count = 0;

	if (change->chart != NULL)
		str_to_int(metadata_read_one(m, PG_STATEMENT(sql, id)), &count);
	return count;
}

static struct str
text_of(struct arena *arena, const struct json *value)
{
	return value != NULL ? json_text(arena, value) : STR_NONE;
}

static void *
find(struct metadata *m, int64_t id)
{
	return chart_find_to_change(m, json_scalar_text(json_int(m->arena, id)));
}

/* A save replaces the settings whole, and they were read before the trial query ran. */
static bool
has_conflict(struct arena *arena, const struct chart_change *change, const struct saved_chart *now)
{
	return change->form_data != NULL &&
	    (now->dataset_id != change->chart->dataset_id ||
		!str_eq(text_of(arena, now->params), text_of(arena, change->chart->params)));
}

static bool
may_store(struct metadata *m, const struct chart_change *change)
{
	int64_t id = change->dataset_id;

	return user_can(&m->user, "write", "Chart") &&
	    (change->form_data == NULL || access_may_query(m, id));
}

static enum error_code
check(const struct object_write *w)
{
	const struct saved_chart *now = w->object;

	if (!w->needs_api && !may_store(w->metadata, w->change))
		return ERROR_DENIED;
	if (now == NULL)
		return w->id == 0 ? ERROR_NONE : ERROR_NOT_FOUND;
	if (!w->needs_api && (!now->is_editor || now->is_managed_externally))
		return ERROR_DENIED;
	return has_conflict(w->metadata->arena, w->change, now) ? ERROR_CONFLICT : ERROR_NONE;
}

void
chart_copy_permissions(struct metadata *m, const char *id)
{
	transaction_add(m, PG_PREPARED(permissions_sql, id));
}

static enum error_code
write_rows(struct object_write *w, const struct json *fields)
{
	struct metadata *m = w->metadata;
	const struct chart_change *change = w->change;
	bool is_new = w->id == 0;
	const char *now = parameter_now(m->arena), *user = m->user.id.ptr;
	const char *id = parameter_id(m->arena, is_new ? w->new_id : w->id);

	if (is_new) {
		transaction_add(m,
		    PG_PREPARED(insert_sql, now, user, id, change != NULL ? change->uuid.ptr : NULL,
			json_get_cstr(fields, "description"),
			json_scalar_text(json_get(fields, "cache_timeout")).ptr));
		transaction_add(m, PG_PREPARED(owner_sql, id, user));
	}
	transaction_add(
	    m, PG_PREPARED(name_sql, now, user, id, json_get_cstr(fields, "slice_name")));
	if (json_get(fields, "params") != NULL)
		transaction_add(m,
		    PG_PREPARED(settings_sql, id, json_get_cstr(fields, "viz_type"),
			json_get_cstr(fields, "params"), json_get_cstr(fields, "query_context"),
			json_scalar_text(json_get(fields, "datasource_id")).ptr));
	chart_copy_permissions(m, id);
	tags_update(m, TAGS_CHART_OWNERS, id, now);
	if (is_new)
		tags_update(m, TAGS_CHART_TYPE, id, now);
	return ERROR_NONE;
}

static void
read_ahead(const struct object_write *w)
{
	may_store(w->metadata, w->change);
	count_dashboards(w->metadata, w->change);
}

const struct object_kind object_chart = {
	.name = "chart",
	.lock_sql = "SELECT false FROM slices WHERE id = $1 FOR UPDATE",
	.new_id_sql = "SELECT nextval('slices_id_seq')",
	.image_sql = image_chart_sql,
	.needs_api_with_subjects = true,
	.find = find,
	.read_back = find,
	.check = check,
	.write_rows = write_rows,
};

static const struct json *
fields_of(struct arena *arena, const struct chart_change *change)
{
	struct json *fields = json_new_object(arena);

	if (change->name.len > 0)
		json_put_str(fields, "slice_name", change->name);
	if (change->form_data != NULL) {
		json_put(fields, "viz_type", json_get(change->form_data, "viz_type"));
		json_put_str(fields, "params", json_text(arena, change->form_data));
		json_put_str(fields, "query_context", text_of(arena, change->query_context));
		json_put_int(fields, "datasource_id", change->dataset_id);
		json_put_cstr(fields, "datasource_type", "table");
	}
	if (change->original != NULL) {
		json_put_str(fields, "description", change->original->description);
		if (change->original->cache_timeout.len > 0)
			json_put(fields, "cache_timeout",
			    json_number(arena, change->original->cache_timeout));
	}
	return fields;
}

enum error_code
chart_join(struct metadata *m, const struct chart_change *change, struct object_write *w)
{
	*w = (struct object_write){ &object_chart, m, .change = change, .read_ahead = read_ahead };
	return object_join(w);
}

enum error_code
chart_queue(struct object_write *w)
{
	return object_queue(w, fields_of(w->metadata->arena, w->change));
}

struct chart_save_result
chart_save(struct metadata *m, const struct chart_change *change)
{
	struct object_write w = { &object_chart, m, .change = change, .read_ahead = read_ahead };
	int64_t dashboards = 0;
	enum error_code code;

	if (change->chart != NULL) {
		w.id = change->chart->id;
		w.object = (void *)change->chart;
	}
	if ((code = object_begin(&w)) == ERROR_NONE) {
		dashboards = count_dashboards(m, change);
		code = object_save(&w, fields_of(m->arena, change));
	}
	return (struct chart_save_result){
		.code = code, .chart = w.object, .chart_id = w.id, .dashboard_count = dashboards
	};
}

struct chart_save_result
chart_store_preview(struct metadata *m, const struct chart_change *change)
{
	int64_t chart_id = change->chart != NULL ? change->chart->id : 0;
	struct json *body = json_new_object(m->arena);
	const struct json *reply = NULL;
	struct chart_save_result result = { .chart_id = chart_id };

	if (m->user.options->url == NULL) {
		result.permalink_key =
		    permalink_store_explore(m, change->dataset_id, chart_id, change->form_data);
		result.code = result.permalink_key.len > 0 ? ERROR_NONE : ERROR_METADATA;
		return result;
	}
	json_put_int(body, "datasource_id", change->dataset_id);
	json_put_cstr(body, "datasource_type", "table");
	if (chart_id != 0)
		json_put_int(body, "chart_id", chart_id);
	json_put_str(body, "form_data", json_text(m->arena, change->form_data));
	result.code = object_send(&(struct object_write){ .kind = &object_chart, .metadata = m },
	    "POST", "explore/form_data", body, &reply);
	result.form_data_key = json_get_str(reply, "key");
	if (result.code == ERROR_UNCONFIRMED ||
	    (result.code == ERROR_NONE && result.form_data_key.len == 0))
		result.code = ERROR_NOT_SAVED;
	return result;
}
