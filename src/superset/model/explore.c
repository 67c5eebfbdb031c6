#include "superset/model/explore.h"
#include "superset/api/allows.h"
#include "superset/model/page_state.h"
#include "superset/model/permalink.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/store/visible.h"

/* STR_NONE unless the user may read it. */
static struct str
dataset_name(struct metadata *m, int64_t id)
{
	bool asks = m->user.options->hooks == HOOKS_CUSTOM;
	const char *params[] = { [VISIBLE_PARAMS] = parameter_id(m->arena, id) };
	const char *sql = visible_statement(m,
	    "SELECT" DATASET_NAME " FROM tables t WHERE t.id = $4::bigint {live_dataset}"
	    " AND %s",
	    asks ? "true" : visible_datasets_to_open(m));
	struct str name;

	visible_params(m, params);
	name = metadata_read_one(m, PG_STATEMENT(sql, params));
	return name.ptr != NULL && asks && !api_shows(m, "dataset", id) ? STR_NONE : name;
}

/* Superset stores some IDs as text. */
static int64_t
id_of(const struct json *value)
{
	int64_t id;

	return json_to_int_or_text(value, &id) ? id : 0;
}

static const struct explore_state *
state_new(struct metadata *m, int64_t chart_id, int64_t dataset_id, const struct json *form_data)
{
	struct explore_state *state = ARENA_NEW(m->arena, struct explore_state);

	*state =
	    (struct explore_state){ chart_id, dataset_id, dataset_name(m, dataset_id), form_data };
	return state;
}

static const struct explore_state *
if_readable(const struct explore_state *state, const struct json *type)
{
	bool is_table = json_is_nothing(type) || json_is_text(type, "table");

	return is_table && state->dataset_name.ptr != NULL &&
		json_is(state->form_data, JSON_OBJECT) ?
	    state :
	    NULL;
}

/* As in Superset, the link's parameters replace those of the form, and the last of a name counts.
 */
static const struct json *
linked_form(struct arena *arena, const struct json *state)
{
	const struct json *form = json_get(state, "formData");
	struct json *copy, *params;

	if (!json_is(form, JSON_OBJECT) || json_count(json_get(state, "urlParams")) == 0)
		return form;
	copy = json_copy(arena, form);
	params = json_put_object(copy, "url_params");
	JSON_FOREACH (pair, json_get(state, "urlParams")) {
		struct str name = json_str(json_at(pair->value, 0));

		if (name.ptr != NULL && !str_has_nul(name))
			json_set(params, name, json_at(pair->value, 1));
	}
	return copy;
}

const struct explore_state *
explore_find_permalink(struct metadata *m, struct str key)
{
	const struct json *value, *dataset;

	if ((value = permalink_find_explore(m, key)) == NULL)
		return NULL;
	if (json_is_nothing(dataset = json_get(value, "datasourceId")))
		dataset = json_get(value, "datasetId");
	return if_readable(state_new(m, id_of(json_get(value, "chartId")), id_of(dataset),
			       linked_form(m->arena, json_get(value, "state"))),
	    json_get(value, "datasourceType"));
}

const struct explore_state *
explore_find_cached(struct metadata *m, struct str key)
{
	const struct json *value = page_state_of_explore(m, key);

	if (value == NULL)
		return NULL;
	return if_readable(state_new(m, id_of(json_get(value, "chart_id")),
			       id_of(json_get(value, "datasource_id")),
			       json_read(m->arena, json_get_str(value, "form_data"), NULL)),
	    json_get(value, "datasource_type"));
}

const struct explore_state *
explore_state_of(struct metadata *m, const struct json *form_data)
{
	struct str number, type;
	int64_t dataset_id = 0;

	str_cut(json_get_str(form_data, "datasource"), "__", &number, &type);
	if (!str_is(type, "table") || !str_to_int(number, &dataset_id))
		dataset_id = 0;
	return state_new(m, id_of(json_get(form_data, "slice_id")), dataset_id, form_data);
}
