/* A dashboard's parts.  The summary of its json_metadata holds what reading tools need. */
#include "superset/model/dashboard.h"
#include "base/json_merge.h"
#include "superset/model/controls.h"
#include "superset/model/settings_cache.h"
#include "superset/store/parameters.h"

#define LIMITS ((struct json_limits){ JSON_MAX_DEPTH, DASHBOARD_SETTINGS_MAX_VALUES, 200000 })

struct whole_settings {
	struct arena *arena;
	struct str text;
	const struct json *parsed;
};

static const struct json *
summary_of(struct arena *arena, const struct json *settings)
{
	struct json *summary = json_new_object(arena);

	json_put_given(summary, FILTERS, json_get(settings, FILTERS));
	json_put_given(
	    summary, "cross_filters_enabled", json_get(settings, "cross_filters_enabled"));
	JSON_FOREACH (saved, json_get(settings, CUSTOMIZATIONS)) {
		struct json *ids = (struct json *)json_get(summary, CUSTOMIZATIONS);

		json_push(ids != NULL ? ids : json_put_array(summary, CUSTOMIZATIONS),
		    json_get(saved->value, "id"));
	}
	return summary;
}

static void
summarize(struct arena *arena, struct arena *scratch, struct dashboard *d, struct str text)
{
	const char *cause = "it is not an object";
	const struct json *settings, *filters;
	struct filter *read;

	if (str_trim(text, STR_BLANKS).len == 0)
		return;
	if (!json_is(settings = json_read_within(scratch, text, LIMITS, &cause), JSON_OBJECT)) {
		d->settings_error =
		    arena_printf(arena, "the dashboard's json_metadata cannot be read: %s", cause);
		return;
	}
	d->summary = json_compacted(arena, scratch, summary_of(scratch, settings));
	if (!json_is_nothing_or(filters = json_get(d->summary, FILTERS), JSON_ARRAY)) {
		d->settings_error = "the dashboard's " FILTERS " is not a list";
		return;
	}
	read = arena_array(arena, json_count(filters), sizeof(*read));
	JSON_FOREACH (saved, filters)
		if (json_is(saved->value, JSON_OBJECT))
			filter_read(&read[d->filter_count++], saved->value);
	d->filters = read;
}

static void
keep_text(struct arena *arena, struct dashboard *d, struct str text)
{
	d->whole = ARENA_NEW(arena, struct whole_settings);
	*d->whole = (struct whole_settings){ .arena = arena, .text = text };
}

void
dashboard_read_settings(struct arena *arena, struct dashboard *d, struct str json_metadata)
{
	struct arena *scratch = arena_child(arena);

	summarize(arena, scratch, d, json_metadata);
	arena_clear(scratch);
	keep_text(arena, d, json_metadata);
}

bool
dashboard_load_settings(struct metadata *m, struct dashboard *d)
{
	struct settings_request request = { .id = d->id, .limits = LIMITS, .summarize = summarize };
	const struct dashboard *shared = settings_cache_load(m, &request);

	if (shared == NULL)
		return false;
	d->settings_error = shared->settings_error;
	d->summary = shared->summary;
	d->filters = shared->filters;
	d->filter_count = shared->filter_count;
	keep_text(m->arena, d, request.text);
	return true;
}

const struct json *
dashboard_settings(const struct dashboard *d)
{
	struct whole_settings *whole = d->whole;

	if (whole->parsed == NULL)
		whole->parsed = json_read_within(whole->arena, whole->text, LIMITS, NULL);
	return whole->parsed;
}

const struct json *
dashboard_customizations(const struct dashboard *d)
{
	return json_get(d->summary, CUSTOMIZATIONS) != NULL ?
	    json_get(dashboard_settings(d), CUSTOMIZATIONS) :
	    NULL;
}

bool
dashboard_has_customization(const struct dashboard *d, struct str id)
{
	return id.len > 0 && json_lists(json_get(d->summary, CUSTOMIZATIONS), id);
}

static const char layout_sql[] = "SELECT position_json FROM dashboards WHERE id = $1";

struct str
dashboard_read_layout_text(struct metadata *m, int64_t id)
{
	const char *params[] = { parameter_id(m->arena, id) };

	return metadata_read_one(m, PG_STATEMENT(layout_sql, params));
}

const struct json *
dashboard_read_layout(struct metadata *m, int64_t id)
{
	return json_read(m->arena, dashboard_read_layout_text(m, id), NULL);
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
