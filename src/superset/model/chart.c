#include "superset/model/chart.h"
#include "base/uuid.h"
#include "superset/api/allows.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/store/visible.h"

/* clang-format off */

#define KEY_PARAMS (VISIBLE_PARAMS + 2)
#define HAS_KEY(x) " (" x ".id = $4::bigint OR " x ".uuid = $5::uuid)"

#define SELECT_CHARTS(is_editor) \
	"SELECT s.id, s.uuid, s.slice_name, s.viz_type, s.description," \
	" CASE WHEN s.datasource_type = 'table' THEN s.datasource_id END, s.datasource_type," \
	DATASET_NAME ", s.cache_timeout, s.certified_by, s.certification_details," \
	ISO("s.created_on") "," ISO("s.changed_on") "," ISO("{chart_deleted_at}") "," \
	" s.is_managed_externally, s.params, s.query_context, " is_editor \
	" FROM" FROM_CHARTS

#define SELECT_CHART(is_editor) SELECT_CHARTS(is_editor) " WHERE" HAS_KEY("s") " {live_chart} AND "

#define SELECT_MEMBERS \
	SELECT_CHARTS("false") " WHERE s.id = ANY ($4::bigint[]) {live_chart}" \
	" AND s.id IN (SELECT slice_id FROM dashboard_slices WHERE dashboard_id = $5::bigint)"

#define ON_DASHBOARD \
	"s.id IN (SELECT slice_id FROM dashboard_slices WHERE dashboard_id = $6::bigint)"

#define SELECT_TAGS \
	"SELECT g.id, g.name, g.type, g.description FROM slices s," TAGS_OF("chart", "s.id") \
	" AND" HAS_KEY("s") " ORDER BY g.id"

#define SELECT_DASHBOARDS \
	"SELECT d.id FROM" CHARTS " JOIN dashboards d ON d.id = ds.dashboard_id" \
	" WHERE" HAS_KEY("s") " {live_chart} {live_dashboard} AND %s ORDER BY d.id LIMIT 100"

#define SELECT_DATASET "SELECT t.id FROM tables t WHERE" HAS_KEY("t") " {live_dataset} AND %s"

/* clang-format on */

struct stored_chart {
	int64_t id;
};

int64_t
stored_chart_id(const struct stored_chart *stored)
{
	return stored != NULL ? stored->id : 0;
}

/* The ID of `through', if it is given, is $6. */
static struct pg_statement
keyed(struct metadata *m, const char *sql, struct str identifier, const struct dashboard *through)
{
	const char **params = arena_array(m->arena, KEY_PARAMS + 1, sizeof(*params));
	int64_t id;

	visible_params(m, params);
	if (str_to_int(identifier, &id))
		params[VISIBLE_PARAMS] = arena_cstr(m->arena, identifier);
	params[VISIBLE_PARAMS + 1] = uuid_spell(m->arena, identifier);
	if (through != NULL)
		params[KEY_PARAMS] = parameter_id(m->arena, through->id);
	return (struct pg_statement){ .sql = sql,
		.params = params,
		.param_count = KEY_PARAMS + (through != NULL),
		.prepare = true };
}

static bool
superset_decides(const struct metadata *m)
{
	return m->user.options->hooks == HOOKS_CUSTOM;
}

static struct saved_chart *
take_chart(struct metadata *m, struct pg_rows *row)
{
	struct saved_chart *chart = ARENA_NEW(m->arena, struct saved_chart);
	struct stored_chart *stored = ARENA_NEW(m->arena, struct stored_chart);

	chart->stored = stored;
	chart->id = stored->id = pg_take_int(row);
	chart->uuid = pg_take_str(row);
	chart->name = pg_take_str(row);
	chart->viz_type = pg_take_str(row);
	chart->description = pg_take_str(row);
	chart->dataset_id = pg_take_int(row);
	chart->datasource_type = pg_take_str(row);
	chart->datasource_name = pg_take_str(row);
	chart->cache_timeout = pg_take_str(row);
	chart->certified_by = pg_take_str(row);
	chart->certification_details = pg_take_str(row);
	chart->created_on = pg_take_str(row);
	chart->changed_on = pg_take_str(row);
	chart->deleted_at = pg_take_str(row);
	chart->is_managed_externally = pg_take_bool(row);
	chart->params = json_read_object(m->arena, pg_take_str(row));
	chart->query_context = json_read_object(m->arena, pg_take_str(row));
	chart->is_editor = pg_take_bool(row) || m->user.is_admin;
	return chart;
}

/* Superset has no index on a chart's editors, so they are read only for those who need them. */
static struct saved_chart *
find_where(struct metadata *m, struct str identifier, const char *condition,
    const struct dashboard *through, bool is_to_change)
{
	bool reads_editors = is_to_change && !m->user.is_admin;
	struct pg_statement batch[] = {
		keyed(m,
		    visible_fixed_statement(m,
			reads_editors ? SELECT_CHART(EDITS_CHART) : SELECT_CHART("false"),
			condition),
		    identifier, through),
		keyed(m, visible_fixed_statement(m, SELECT_TAGS, ""), identifier, NULL),
	};
	struct saved_chart *chart;
	struct pg_rows row;

	if (!(is_to_change ? metadata_run : metadata_run_cached)(m, batch, nitems(batch)))
		return NULL;
	row = pg_rows(batch[0].rows);
	if (!pg_next_row(&row))
		return NULL;
	chart = take_chart(m, &row);
	if (through == NULL && superset_decides(m) && !api_shows(m, "chart", chart->id))
		return NULL;
	for (row = pg_rows(batch[1].rows); pg_next_row(&row);)
		tag_take(ARENA_PUSH(m->arena, chart->tags, chart->tag_count), &row);
	return chart;
}

static const char *
opens(struct metadata *m)
{
	return superset_decides(m) ? "true" : visible_charts_to_open(m);
}

struct saved_chart *
chart_find(struct metadata *m, struct str identifier, const struct dashboard *through)
{
	return find_where(m, identifier, through != NULL ? ON_DASHBOARD : opens(m), through, false);
}

bool
charts_find_on(struct metadata *m, const struct dashboard *dashboard, const struct json *ids,
    struct saved_chart **found)
{
	const char *params[KEY_PARAMS] = { [VISIBLE_PARAMS] = parameter_ids(m->arena, ids),
		parameter_id(m->arena, dashboard->id) };
	struct pg_statement statement =
	    PG_STATEMENT(visible_fixed_statement(m, SELECT_MEMBERS, ""), params);

	visible_params(m, params);
	statement.prepare = true;
	for (struct pg_rows row = metadata_query_cached(m, statement); pg_next_row(&row);) {
		struct saved_chart *chart = take_chart(m, &row);

		JSON_FOREACH (id, ids)
			if (json_int_or(id->value, 0) == chart->id)
				found[id->index] = chart;
	}
	return m->error.code == ERROR_NONE;
}

struct saved_chart *
chart_find_to_change(struct metadata *m, struct str identifier)
{
	return find_where(m, identifier, opens(m), NULL, true);
}

struct saved_chart *
chart_find_to_explore(struct metadata *m, struct str identifier)
{
	return find_where(m, identifier,
	    superset_decides(m) ? "true" : visible_charts_to_explore(m), NULL, false);
}

struct pg_rows
chart_dashboard_ids(struct metadata *m, struct str identifier)
{
	return metadata_query(m,
	    keyed(m, visible_statement(m, SELECT_DASHBOARDS, visible_guest_dashboards(m)),
		identifier, NULL));
}

int64_t
dataset_find_id(struct metadata *m, struct str identifier)
{
	const char *listed = superset_decides(m) ? "true" : visible_datasets_to_describe(m);
	struct pg_statement statement =
	    keyed(m, visible_statement(m, SELECT_DATASET, listed), identifier, NULL);
	int64_t id;

	if (!str_to_int(metadata_read_one(m, statement), &id))
		return 0;
	return !superset_decides(m) || api_shows(m, "dataset", id) ? id : 0;
}
