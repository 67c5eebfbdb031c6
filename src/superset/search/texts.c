#include <inttypes.h>

#include "base/yield.h"
#include "superset/model/layout_tree.h"
#include "superset/search/texts.h"
#include "superset/store/dataset_parts.h"
#include "superset/store/parameters.h"

/* clang-format off */

#define PROSE(column) " left(" column ", 2000)"
#define PROSE_MAX_CHARACTERS 2000

/* octet_length() reads no stored value. */
#define SETTINGS(column) " CASE WHEN octet_length(" column ") <= 2000000 THEN " column " END"
#define SIZE(column) "coalesce(octet_length(" column "), 0)"

/*
 * The rows with the IDs $1 that come after the ID $2, in pages of about 2 MB.  Each starts with
 * how many rows are left, and with what all types have.
 */
#define PAGE(table, stored, size, fields, joins) \
	"SELECT remaining, id, version," fields " FROM (SELECT id, xmin AS version, " stored "," \
	"  count(*) OVER () AS remaining, sum(" size ") OVER (ORDER BY id) - (" size ") AS before" \
	"  FROM " table " WHERE id = ANY ($1::int[]) AND id > $2::bigint) AS page" joins \
	" WHERE before < 2000000 ORDER BY id"

#define PARTS(name, from) \
	" LEFT JOIN (SELECT table_id, count(*) AS count," \
	"  string_agg(concat_ws(' ', " name ", verbose_name), ' ') AS names," \
	"  left(string_agg(" PROSE("description") ", ' '), 100000) AS notes FROM" from " p GROUP BY 1)"

static const char dashboards_sql[] = PAGE("dashboards",
    "certified_by, published, dashboard_title, description, slug, position_json, json_metadata",
    SIZE("position_json") " + " SIZE("json_metadata"),
    " certified_by <> '', published IS NOT TRUE, dashboard_title," PROSE("description") ", slug,"
    SETTINGS("position_json") "," SETTINGS("json_metadata"), "");

static const char charts_sql[] = PAGE("slices",
    "certified_by, slice_name, description, viz_type, datasource_name, params", SIZE("params"),
    " certified_by <> '', false, slice_name," PROSE("description") ", viz_type, datasource_name,"
    SETTINGS("params"), "");

#define DATASETS(columns_of, metrics_of) PAGE("tables", "extra, table_name, description, schema", "0", \
	" strpos(extra, '\"certification\":') > 0, false, table_name," PROSE("description") ", schema," \
	" coalesce(c.count, 0) + coalesce(m.count, 0), c.names, c.notes, m.names, m.notes", \
	PARTS("column_name", columns_of("table_id, column_name, verbose_name, description", "$1::int[]")) \
	" c ON c.table_id = id" \
	PARTS("metric_name", metrics_of("table_id, metric_name, verbose_name, description", "$1::int[]")) \
	" m ON m.table_id = id")

/* The index of names is searched once for each name and dataset.  For many, a scan costs less. */
#define SCAN_MIN_BLOCKS 8
#define SCAN(table, fields, ids) \
	" (SELECT " fields " FROM " table " WHERE table_id IN (SELECT unnest(" ids ")))"
#define SCAN_COLUMNS(fields, ids) SCAN("table_columns", fields, ids)
#define SCAN_METRICS(fields, ids) SCAN("sql_metrics", fields, ids)

static const char datasets_sql[] = DATASETS(COLUMNS_OF, METRICS_OF);
static const char many_datasets_sql[] = DATASETS(SCAN_COLUMNS, SCAN_METRICS);

/* clang-format on */

/* The controls in which charts name what they show. */
static const char *const column_controls[] = { "groupby", "groupby_b", "x_axis", "columns",
	"all_columns", "groupbyRows", "groupbyColumns", "entity", "series", "source", "target",
	"column", NULL };
static const char *const metric_controls[] = { "metric", "metrics", "metrics_b", "percent_metrics",
	"secondary_metric", "x", "y", "size", NULL };

/* One object whose row is being read. */
struct indexed_object {
	struct block_draft *draft;
	size_t place;
	struct arena *scratch;
	struct pg_rows *row;
};

static void
add(const struct indexed_object *object, enum search_field field, struct str text)
{
	block_draft_add(object->draft, object->place, field, text);
}

static void
take(const struct indexed_object *object, enum search_field field)
{
	add(object, field, pg_take_str(object->row));
}

static void
add_member(const struct indexed_object *object, enum search_field field, const struct json *holder,
    const char *key)
{
	add(object, field, str_first_characters(json_get_str(holder, key), PROSE_MAX_CHARACTERS));
}

static const struct json *
take_json(const struct indexed_object *object)
{
	return json_read_object(object->scratch, pg_take_str(object->row));
}

/* The layout's own titles of charts go to all who open it, even if they cannot list the charts. */
static void
take_dashboard(const struct indexed_object *object)
{
	take(object, SEARCH_IN_SLUG);
	LAYOUT_FOREACH (place, object->scratch, take_json(object)) {
		const struct json *meta = json_get(place->component, "meta");

		if (layout_is_a(place->component, "TAB"))
			add_member(object, SEARCH_IN_TAB, meta, "text");
		else if (layout_is_a(place->component, "HEADER"))
			add_member(object, SEARCH_IN_TEXT, meta, "text");
		else if (layout_is_a(place->component, "MARKDOWN"))
			add_member(object, SEARCH_IN_TEXT, meta, "code");
		else if (layout_is_a(place->component, "CHART"))
			add_member(object, SEARCH_IN_CHART, meta,
			    json_get_str(meta, "sliceNameOverride").len > 0 ? "sliceNameOverride" :
									      "sliceName");
	}
	JSON_FOREACH (filter, json_get(take_json(object), "native_filter_configuration")) {
		add_member(object, SEARCH_IN_FILTER, filter->value, "name");
		add_member(object, SEARCH_IN_TEXT, filter->value, "description");
		JSON_FOREACH (target, json_get(filter->value, "targets"))
			add_member(
			    object, SEARCH_IN_COLUMN, json_get(target->value, "column"), "name");
	}
}

/* A saved column or metric is a name.  An ad hoc one has a label, and may have a column. */
static void
add_named(const struct indexed_object *object, enum search_field field, const struct json *named)
{
	add(object, field, str_first_characters(json_str(named), PROSE_MAX_CHARACTERS));
	add_member(object, field, named, "label");
	add_member(object, SEARCH_IN_COLUMN, json_get(named, "column"), "column_name");
}

static void
add_controls(const struct indexed_object *object, enum search_field field, const struct json *form,
    const char *const *names)
{
	for (; *names != NULL; names++) {
		const struct json *value = json_get(form, *names);

		if (json_is(value, JSON_ARRAY))
			JSON_FOREACH (item, value)
				add_named(object, field, item->value);
		else if (value != NULL)
			add_named(object, field, value);
	}
}

static void
take_chart(const struct indexed_object *object)
{
	const struct json *form;

	take(object, SEARCH_IN_CHART_TYPE);
	take(object, SEARCH_IN_DATASET);
	form = take_json(object);
	add_controls(object, SEARCH_IN_COLUMN, form, column_controls);
	add_controls(object, SEARCH_IN_METRIC, form, metric_controls);
}

static void
take_dataset(const struct indexed_object *object)
{
	take(object, SEARCH_IN_SCHEMA);
	block_draft_head(object->draft)->parts += (size_t)pg_take_int(object->row);
	take(object, SEARCH_IN_COLUMN);
	take(object, SEARCH_IN_PART_DESCRIPTION);
	take(object, SEARCH_IN_METRIC);
	take(object, SEARCH_IN_PART_DESCRIPTION);
}

static const struct {
	const char *sql, *sql_for_many;
	void (*take_rest)(const struct indexed_object *);
} readers[SEARCH_TYPES] = {
	[SEARCH_DASHBOARD] = { dashboards_sql, dashboards_sql, take_dashboard },
	[SEARCH_CHART] = { charts_sql, charts_sql, take_chart },
	[SEARCH_DATASET] = { datasets_sql, many_datasets_sql, take_dataset },
};

static void
take_object(const struct indexed_object *object, enum search_type type)
{
	struct word_block *head = block_draft_head(object->draft);
	uint64_t bit = BLOCK_BIT(object->place);

	head->present |= bit;
	head->versions[object->place] = (uint32_t)pg_take_int(object->row);
	head->certified |= pg_take_bool(object->row) ? bit : 0;
	head->drafts |= pg_take_bool(object->row) ? bit : 0;
	take(object, SEARCH_IN_TITLE);
	take(object, SEARCH_IN_DESCRIPTION);
	readers[type].take_rest(object);
	json_free_in_parts(object->scratch);
	arena_clear(object->scratch);
	yield_point();
}

static const char *
ids_of(struct arena *arena, const int32_t *numbers, size_t count)
{
	struct buf ids = { .arena = arena };

	for (size_t i = 0; i < count; i++)
		for (int64_t place = 0; place < BLOCK_OBJECTS; place++)
			buf_join(
			    &ids, ",", "%" PRId64, (int64_t)numbers[i] * BLOCK_OBJECTS + place);
	return arena_printf(arena, "{%s}", buf_str(&ids).ptr);
}

bool
search_texts_read(struct metadata *m, enum search_type type, const int32_t *numbers, size_t count,
    struct word_block **blocks)
{
	struct arena *arena = arena_child(m->arena), *page = arena_child(arena);
	struct block_draft **drafts = arena_array(arena, count, sizeof(struct block_draft *));
	const char *ids = ids_of(arena, numbers, count);
	const char *sql = count < SCAN_MIN_BLOCKS ? readers[type].sql : readers[type].sql_for_many;
	struct pg_rows row;
	struct indexed_object object = { .scratch = arena_child(arena), .row = &row };
	int64_t id = INT64_MIN, remaining;
	size_t at = 0;

	for (size_t i = 0; i < count; i++)
		drafts[i] = block_draft_new(arena);
	do {
		m->session.arena = page;
		row = metadata_query(m, PG_PREPARED(sql, ids, parameter_id(page, id)));
		m->session.arena = NULL;
		for (remaining = 0; pg_next_row(&row); take_object(&object, type)) {
			remaining = pg_take_int(&row) - row.row - 1;
			id = pg_take_int(&row);
			while (numbers[at] != BLOCK_NUMBER(id))
				at++;
			object.draft = drafts[at];
			object.place = BLOCK_PLACE(id);
		}
		if (m->error.code == ERROR_NONE)
			arena_clear(page);
	} while (remaining > 0);
	if (m->error.code != ERROR_NONE)
		return false;
	for (size_t i = 0; i < count; i++)
		blocks[i] = block_draft_finish(drafts[i]);
	arena_clear(arena);
	return true;
}
