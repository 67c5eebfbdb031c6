#include "superset/model/dashboard.h"
#include "base/cache.h"
#include "superset/store/parameters.h"

/* Cross-filter scopes list every chart for every chart, so a thousand charts need a million. */
#define SETTINGS_MAX_VALUES 2000000

#define PARSED_TEXT_MAX_BYTES ((size_t)1024 * 1024)

static const char settings_sql[] = "SELECT json_metadata FROM dashboards WHERE id = $1";
static const char layout_sql[] = "SELECT position_json FROM dashboards WHERE id = $1";

void
dashboard_read_settings(struct arena *arena, struct dashboard *dashboard, struct str json_metadata)
{
	const char *cause = "it is not an object";
	const struct json *filters;
	struct filter *read = NULL;

	if (str_trim(json_metadata, STR_BLANKS).len == 0)
		return;
	dashboard->settings = json_read_within(arena, json_metadata,
	    (struct json_limits){ JSON_MAX_DEPTH, SETTINGS_MAX_VALUES, SETTINGS_MAX_VALUES / 10 },
	    &cause);
	filters = json_get(dashboard->settings, "native_filter_configuration");
	if (!json_is(dashboard->settings, JSON_OBJECT)) {
		dashboard->settings_error =
		    arena_printf(arena, "the dashboard's json_metadata cannot be read: %s", cause);
	} else if (!json_is_nothing(filters) && !json_is(filters, JSON_ARRAY)) {
		dashboard->settings_error =
		    "the dashboard's native_filter_configuration is not a list";
	} else {
		JSON_FOREACH (saved, filters)
			if (json_is(saved->value, JSON_OBJECT))
				filter_read(
				    ARENA_PUSH(arena, read, dashboard->filter_count), saved->value);
		dashboard->filters = read;
	}
}

bool
dashboard_has_customization(const struct dashboard *dashboard, struct str id)
{
	JSON_FOREACH (saved, json_get(dashboard->settings, "chart_customization_config"))
		if (id.len > 0 && str_eq(json_get_str(saved->value, "id"), id))
			return true;
	return false;
}

static const struct dashboard *
parse_once(struct metadata *m, struct str json_metadata)
{
	struct cached_settings *cached = cache_get(m->settings, json_metadata, m->arena);

	cache_count(m->settings, cached != NULL);
	if (cached != NULL)
		return cached->fields;
	cached = ARENA_NEW_OWNER(struct cached_settings);
	cached->fields = ARENA_NEW(cached->arena, struct dashboard);
	dashboard_read_settings(cached->arena, cached->fields, json_metadata);
	cache_put(m->settings, json_metadata, cached, arena_size(cached->arena), m->arena);
	return cached->fields;
}

/* The settings have their own statement, so that one cached result serves all users. */
bool
dashboard_load_settings(struct metadata *m, struct dashboard *d)
{
	const char *id[] = { parameter_id(m->arena, d->id) };
	struct pg_rows row = metadata_query_cached(m, PG_STATEMENT(settings_sql, id));
	const struct dashboard *parsed;
	struct str text;

	if (!pg_next_row(&row))
		return false;
	if ((text = pg_take_str(&row)).len == 0 || text.len > PARSED_TEXT_MAX_BYTES) {
		dashboard_read_settings(m->arena, d, text);
		return true;
	}
	parsed = parse_once(m, text);
	d->settings_error = parsed->settings_error;
	d->settings = parsed->settings;
	d->filters = parsed->filters;
	d->filter_count = parsed->filter_count;
	return true;
}

const struct json *
dashboard_read_layout(struct metadata *m, int64_t id)
{
	const char *params[] = { parameter_id(m->arena, id) };

	return json_read(m->arena, metadata_read_one(m, PG_STATEMENT(layout_sql, params)), NULL);
}

void
tag_take(struct tag *tag, struct pg_rows *row)
{
	tag->id = pg_take_int(row);
	tag->name = pg_take_str(row);
	tag->type = pg_take_str(row);
	tag->description = pg_take_str(row);
}

bool
dashboard_load_contents(struct metadata *m, struct dashboard *d)
{
	const char *id[] = { parameter_id(m->arena, d->id) };
	struct pg_statement batch[] = {
		PG_STATEMENT(m->user.release->sql.charts, id),
		PG_STATEMENT(m->user.release->sql.tags, id),
	};

	if (!metadata_run_cached(m, batch, nitems(batch)))
		return false;
	for (struct pg_rows row = pg_rows(batch[0].rows); pg_next_row(&row);) {
		struct chart *chart = ARENA_PUSH(m->arena, d->charts, d->chart_count);

		chart->id = pg_take_int(&row);
		chart->name = pg_take_str(&row);
		chart->viz_type = pg_take_str(&row);
		chart->description = pg_take_str(&row);
		chart->datasource_id = pg_take_str(&row);
		chart->datasource_type = pg_take_str(&row);
		chart->datasource_name = pg_take_str(&row);
	}
	for (struct pg_rows row = pg_rows(batch[1].rows); pg_next_row(&row);)
		tag_take(ARENA_PUSH(m->arena, d->tags, d->tag_count), &row);
	return true;
}
