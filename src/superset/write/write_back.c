#include "superset/write/write_back.h"
#include "base/scalar_set.h"
#include "superset/store/parameters.h"
#include "superset/write/chart.h"
#include "superset/write/dashboard.h"
#include "superset/write/dataset.h"
#include "superset/write/members.h"

static const char *const chart_settings[] = { "viz_type", "params", "query_context",
	"datasource_id" };

static const char existing_charts_sql[] =
    "SELECT id FROM slices WHERE id = ANY ($1::bigint[]) ORDER BY id";

struct object_write
write_back_new(struct metadata *m, struct str kind, int64_t id)
{
	static const struct chart_change no_settings;

	if (str_is(kind, object_chart.name))
		return (struct object_write){ &object_chart, m, id, .change = &no_settings };
	if (str_is(kind, object_dataset.name))
		return (struct object_write){ &object_dataset, m, .id = id };
	return (struct object_write){ &object_dashboard, m, .id = id };
}

/* A chart's settings are saved together. */
static enum error_code
complete_chart(struct object_write *w, const struct json *now, struct json *fields)
{
	bool has_settings = false;

	for (size_t i = 0; i < nitems(chart_settings); i++)
		has_settings |= json_get(fields, chart_settings[i]) != NULL;
	if (!has_settings)
		return ERROR_NONE;
	for (size_t i = 0; i < nitems(chart_settings); i++)
		if (json_get(fields, chart_settings[i]) == NULL)
			json_put(fields, chart_settings[i], json_get(now, chart_settings[i]));
	json_put_cstr(fields, "datasource_type", "table");
	return access_may_query(w->metadata, json_int_or(json_get(fields, "datasource_id"), 0)) ?
	    ERROR_NONE :
	    ERROR_DENIED;
}

static enum error_code
take_charts(struct object_write *w, const struct json *now, struct json *fields)
{
	static const struct dashboard_change only_adds = { .keeps_charts = true };
	struct metadata *m = w->metadata;
	const struct json *wanted = json_get(fields, "charts"), *usable;
	struct json *existing = json_new_array(m->arena);
	struct pg_rows row;

	if (wanted == NULL)
		return ERROR_NONE;
	if (json_count(scalars_except(m->arena, json_get(now, "charts"), wanted)) == 0)
		w->change = &only_adds;
	else if (m->may_write < WRITES_DASHBOARDS && !w->needs_api)
		return ERROR_DENIED;
	usable = dashboard_write_usable_charts(m, w->id, wanted);
	row = metadata_query(m, PG_PREPARED(existing_charts_sql, parameter_ids(m->arena, wanted)));
	while (pg_next_row(&row)) {
		struct str id = pg_take_str(&row);

		if (json_find(usable, id) == NULL)
			return ERROR_DENIED;
		json_push(existing, json_number(m->arena, id));
	}
	json_put(fields, "charts", existing);
	return ERROR_NONE;
}

static enum error_code
take_members(struct object_write *w, const struct json *now, struct json *fields, const char *name,
    enum member_kind kind)
{
	struct metadata *m = w->metadata;
	const struct user *user = &m->user;
	const struct json *wanted = json_get(fields, name), *removed;

	if (wanted == NULL)
		return ERROR_NONE;
	removed = scalars_except(m->arena, json_get(now, name), wanted);
	if (user->options->hooks == HOOKS_CUSTOM ||
	    (kind == MEMBER_OWNER && !user->is_admin && !user->options->extra_editors_resolver &&
		json_contains(m->arena, removed, json_number(m->arena, user->id))))
		return ERROR_DENIED;
	members_change(
	    m, kind, w->id, scalars_except(m->arena, wanted, json_get(now, name)), removed);
	json_remove(fields, name);

	/* Superset's version history does not cover these lists. */
	w->needs_api &= json_count(fields) > 0;
	return ERROR_NONE;
}

static enum error_code
complete_dashboard(struct object_write *w, const struct json *now, struct json *fields)
{
	enum error_code code = take_charts(w, now, fields);

	if (code == ERROR_NONE)
		code = take_members(w, now, fields, "owners", MEMBER_OWNER);
	return code == ERROR_NONE ? take_members(w, now, fields, "roles", MEMBER_ROLE) : code;
}

enum error_code
write_back_queue(struct object_write *w, const struct json *now, const struct json *fields)
{
	struct json *rest = json_copy(w->metadata->arena, fields);
	enum error_code code = ERROR_NONE;

	if (w->kind == &object_dataset)
		dataset_choose_route(w, rest);
	else if (w->kind == &object_chart)
		code = complete_chart(w, now, rest);
	else
		code = complete_dashboard(w, now, rest);
	if (w->metadata->error.code != ERROR_NONE)
		return ERROR_METADATA;
	return code == ERROR_NONE ? object_queue(w, rest) : code;
}
