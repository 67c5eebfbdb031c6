#include "service/dataset/users.h"
#include "base/yield.h"
#include "superset/model/controls.h"
#include "superset/model/part_uses.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/store/visible.h"

/* clang-format off */

/* $9 is the dataset.  Each takes the condition on which the user sees the row. */
#define CHARTS_SQL \
	"SELECT s.id, s.uuid, s.slice_name, (%s) IS TRUE, %s FROM" FROM_CHARTS \
	" WHERE s.datasource_id = $9::bigint AND s.datasource_type = 'table' {live_chart} ORDER BY s.id"
#define DASHBOARDS_SQL \
	"SELECT d.id, d.dashboard_title, (%s) IS TRUE, d.json_metadata FROM" FROM_DASHBOARDS \
	" WHERE" CONTROLS_NAME_DATASET("$9::bigint") " {live_dashboard}" \
	" ORDER BY d.id"
#define DASHBOARD_COUNT_SQL \
	"SELECT count(*) FROM" FROM_DASHBOARDS " WHERE (%s) {live_dashboard}" \
	" AND (d.id IN (SELECT ds.dashboard_id FROM" CHARTS \
	"  WHERE s.datasource_id = $9::bigint AND s.datasource_type = 'table' {live_chart})" \
	" OR" CONTROLS_NAME_DATASET("$9::bigint") ")"

/* clang-format on */

struct search {
	struct call *call;
	struct arena *scratch; /* for the settings of one object */
	int64_t dataset_id;
	const struct json *columns, *metrics;
	struct dataset_users found;
};

static bool
is_for_any_use(const struct search *s)
{
	return s->columns == NULL && s->metrics == NULL;
}

/* With custom hooks the tables do not say who sees what. */
static const char *
sight_of(const struct call *call, const char *class_name, const char *(*visible)(struct metadata *))
{
	if (!user_can(call->user, "read", class_name) ||
	    !identity_may(&call->identity, class_name, "read") ||
	    (call->user->options->hooks == HOOKS_CUSTOM && !call->user->is_admin))
		return "false";
	return visible(call->metadata);
}

static struct pg_rows
read_rows(const struct search *s, const char *sql)
{
	struct metadata *m = s->call->metadata;
	const char *params[] = { [VISIBLE_LIST_PARAMS] = parameter_id(m->arena, s->dataset_id) };

	visible_list_params(m, params);
	return visible_list_query(m, PG_STATEMENT(sql, params));
}

static const struct json *
parse(const struct search *s, struct str text)
{
	struct json_limits limits = JSON_LIMITS;

	limits.values = DASHBOARD_SETTINGS_MAX_VALUES;
	json_free_in_parts(s->scratch);
	arena_clear(s->scratch);
	yield_point();
	return json_read_within(s->scratch, text, limits, NULL);
}

static void
find_charts(struct search *s)
{
	struct pg_rows rows = read_rows(s,
	    arena_printf(s->call->arena, CHARTS_SQL, sight_of(s->call, "Chart", visible_charts),
		is_for_any_use(s) ? "NULL" : "s.params"));

	while (pg_next_row(&rows)) {
		int64_t id = pg_take_int(&rows);
		struct str uuid = pg_take_str(&rows), name = pg_take_str(&rows);
		bool is_seen = pg_take_bool(&rows);
		struct json *item;

		if (!is_for_any_use(s) &&
		    !part_uses_any(parse(s, pg_take_str(&rows)), s->columns, s->metrics))
			continue;
		s->found.chart_count++;
		s->found.seen_chart_count += is_seen;
		if (!is_seen || json_count(s->found.charts) == DATASET_USERS_MAX)
			continue;
		item = json_push_object(s->found.charts);
		json_put_int(item, "id", id);
		json_put_str(item, "uuid", uuid);
		json_put_str(item, "slice_name", name);
	}
}

static bool
is_user(const struct search *s, const struct json *control)
{
	return json_contains(s->scratch, controls_datasets(s->scratch, control),
		   json_int(s->scratch, s->dataset_id)) &&
	    (is_for_any_use(s) || part_uses_any(control, s->columns, s->metrics));
}

static void
take_dashboard(struct search *s, struct pg_rows *row)
{
	static const char *const lists[] = { CONTROL_LISTS };
	int64_t id = pg_take_int(row);
	struct str title = pg_take_str(row);
	bool is_seen = pg_take_bool(row);
	const struct json *settings = parse(s, pg_take_str(row));

	for (size_t i = 0; i < nitems(lists); i++)
		JSON_FOREACH (control, json_get(settings, lists[i])) {
			struct json *item;

			if (!is_user(s, control->value))
				continue;
			s->found.filter_count++;
			if (!is_seen || json_count(s->found.filters) == DATASET_USERS_MAX)
				continue;
			item = json_push_object(s->found.filters);
			json_put_int(item, "dashboard_id", id);
			json_put_str(item, "dashboard_title", title);
			json_put_str(item, "filter_id", json_get_str(control->value, "id"));
			json_put_str(item, "name", filter_label(control->value));
		}
}

struct dataset_users
dataset_users_find(
    struct call *call, int64_t dataset_id, const struct json *columns, const struct json *metrics)
{
	struct search s = { call, arena_child(call->arena), dataset_id, columns, metrics,
		{ .charts = json_new_array(call->arena), .filters = json_new_array(call->arena) } };
	struct pg_rows rows;

	if (!is_for_any_use(&s) && json_count(columns) + json_count(metrics) == 0)
		return s.found;
	find_charts(&s);
	rows = read_rows(&s,
	    arena_printf(call->arena, DASHBOARDS_SQL,
		sight_of(call, "Dashboard", visible_dashboards_that_open)));
	while (pg_next_row(&rows))
		take_dashboard(&s, &rows);
	return s.found;
}

size_t
dataset_users_count_dashboards(struct call *call, int64_t dataset_id)
{
	struct pg_rows row = read_rows(&(struct search){ call, .dataset_id = dataset_id },
	    arena_printf(call->arena, DASHBOARD_COUNT_SQL,
		sight_of(call, "Dashboard", visible_dashboards_that_open)));

	return pg_next_row(&row) ? (size_t)pg_take_int(&row) : 0;
}

void
dataset_users_put(struct json *result, const struct dataset_users *users)
{
	json_put(result, "affected_charts", users->charts);
	json_put(result, "affected_filters", users->filters);
}

void
dataset_users_warn(struct json *warnings, const struct dataset_users *users, const char *what)
{
	size_t count = users->chart_count + users->filter_count;
	size_t unnamed = count - json_count(users->charts) - json_count(users->filters);

	if (count == 0)
		return;
	json_push_printf(warnings,
	    "%zu chart(s) and %zu dashboard filter(s) use %s, and do not work without it.%s",
	    users->chart_count, users->filter_count, what,
	    unnamed > 0 ?
		arena_printf(json_arena(warnings), " %zu of them are not listed.", unnamed) :
		"");
}
