/*
 * Saving a dashboard through Superset's API, which has no field for its charts.  It links those
 * of a layout that comes inside json_metadata, as `positions', and only in a PUT.
 */
#include "superset/store/parameters.h"
#include "superset/write/dashboard.h"

static const char *
path_of(const struct object_write *w)
{
	return arena_printf(
	    w->metadata->arena, "dashboard/%s", parameter_id(w->metadata->arena, w->id));
}

/* The PUT replaces the layout and all of json_metadata, so what is not given is sent as it is. */
static enum error_code
put(struct object_write *w, const struct json *fields)
{
	struct metadata *m = w->metadata;
	const struct json *layout = json_get(fields, "position_json");
	const struct json *text = json_get(fields, "json_metadata");
	struct json *body = json_copy(m->arena, fields), *settings;
	const struct json *reply;

	if (json_get(fields, "charts") != NULL) {
		settings = json_copy(m->arena,
		    text != NULL || w->object == NULL ? json_read_object(m->arena, json_str(text)) :
							dashboard_settings(w->object));
		if (layout == NULL && !m->is_writing && !transaction_begin(m))
			return ERROR_METADATA;
		layout = layout != NULL ? json_read_object(m->arena, json_str(layout)) :
					  dashboard_read_layout(m, w->id);
		json_put(
		    settings, "positions", layout != NULL ? layout : json_new_object(m->arena));
		json_put_str(body, "json_metadata", json_text(m->arena, settings));
		json_remove(body, "position_json");
		json_remove(body, "charts");
	}
	if (m->error.code != ERROR_NONE)
		return ERROR_METADATA;
	return object_send(w, "PUT", path_of(w), body, &reply);
}

static enum error_code
post(struct object_write *w, const struct json *fields)
{
	struct arena *arena = w->metadata->arena;
	struct json *body = json_new_object(arena), *links = json_new_object(arena);
	const struct json *reply;
	enum error_code code, api_error;

	JSON_FOREACH (field, fields)
		if (!json_is(field->value, JSON_NULL) && !str_is(field->key, "charts"))
			json_add(body, field->key, field->value);
	if ((code = object_send(w, "POST", "dashboard/", body, &reply)) != ERROR_NONE)
		return code;
	if (!json_to_int(json_get(reply, "id"), &w->id))
		return ERROR_UNCONFIRMED;
	if (json_count(json_get(fields, "charts")) == 0)
		return ERROR_NONE;
	json_put_given(links, "charts", json_get(fields, "charts"));
	json_put_given(links, "position_json", json_get(fields, "position_json"));
	json_put_given(links, "json_metadata", json_get(fields, "json_metadata"));
	if ((code = put(w, links)) == ERROR_NONE)
		return code;

	/* A dashboard without its charts is of no use. */
	api_error = w->api_error;
	if (object_send(w, "DELETE", path_of(w), NULL, &reply) != ERROR_NONE)
		return ERROR_UNCONFIRMED;
	w->id = 0;
	w->api_error = api_error;
	return code == ERROR_UNCONFIRMED ? ERROR_NOT_SAVED : code;
}

enum error_code
dashboard_write_send(struct object_write *w, const struct json *fields)
{
	return w->id != 0 ? put(w, fields) : post(w, fields);
}
