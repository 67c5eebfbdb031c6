#include "service/compact.h"
#include "base/yield.h"

/* clang-format off */

/* At the top of a reply, these are constant, or follow from the request or from other fields. */
static const char *const padding[] = {
	"accessibility", "api_endpoints", "api_version", "cache_status", "capabilities",
	"chart_description", "chart_type_label", "columns_available", "columns_loaded",
	"columns_requested", "count", "data_quality", "filters_applied", "has_previous", "page_size",
	"pagination", "performance", "schema_version", "semantics", "sortable_columns", "summary",
	"timestamp", NULL,
};

/* These hold values.  Null or empty is an answer there, so they always stay, unchanged. */
static const char *const answers[] = {
	"changes", "comparator", "data", "matches", "range", "selections", "val", "value", "values",
	NULL,
};

/* What these hold is in Superset's or another's format, or has keys that users chose. */
static const char *const foreign[] = {
	"applied_filters", "by_type", "extra", "extra_form_data", "filter_settings", "filter_state",
	"form_data", "ignored_filters", "meta", "params", "query_context", "specification",
	"targets", "template_params", NULL,
};

static const char *const usually_false[] = {
	"columns_truncated", "data_model_metadata_redacted", "dry_run", "is_managed_externally",
	"is_permalink_state", "is_unsaved_state", "metrics_truncated", NULL,
};

static const char *const tables[] = {
	"charts", "columns", "dashboard_filters", "dashboards", "databases", "datasets", "metrics",
	"native_filters", "roles", "tables", "tags", "users", NULL,
};

/* clang-format on */

#define HUMANIZED "_humanized"

struct compactor {
	struct arena *arena;
	const struct json *asked;
};

static const struct json *compact(const struct compactor *, const struct json *, bool is_top);

static bool
is_object(const struct json *value)
{
	return json_is(value, JSON_OBJECT);
}

static bool
is_empty(const struct json *value)
{
	return json_is_nothing(value) || (!json_is_scalar(value) && json_count(value) == 0);
}

/* Whether the object's other fields say as much. */
static bool
is_implied(const struct compactor *c, const struct json *object, const struct json_member *field)
{
	if (str_ends(field->key, HUMANIZED)) {
		struct str exact = str_slice(field->key, 0, field->key.len - STR(HUMANIZED).len);

		return json_find(object, arena_str(c->arena, exact)) != NULL;
	}
	if (str_is(field->key, "total_rows"))
		return json_int_or(field->value, -1) ==
		    json_int_or(json_get(object, "row_count"), -2);
	if (str_is(field->key, "data"))
		return is_empty(field->value) && json_given(object, "csv_data") != NULL;
	if (str_is(field->key, "changes"))
		return json_is(field->value, JSON_ARRAY) && is_empty(field->value);
	return json_is_false(field->value) && str_index(field->key, usually_false) >= 0;
}

/* A field that only some of the objects have is null for the others. */
static const struct json *
tabulate(struct arena *arena, const struct json *objects)
{
	struct json *table = json_new_object(arena), *names = json_put_array(table, "columns");
	struct json *rows = json_put_array(table, "rows");

	JSON_FOREACH (object, objects) {
		yield_at_pass(object->index);
		JSON_FOREACH (field, object->value)
			if (!json_lists(names, field->key))
				json_push_str(names, field->key);
	}
	JSON_FOREACH (object, objects) {
		struct json *row = json_new_array(arena);

		yield_at_pass(object->index);
		JSON_FOREACH (name, names)
			json_push(row, json_find(object->value, json_str(name->value)));
		json_push(rows, row);
	}
	return table;
}

/* NULL if the field is left out. */
static const struct json *
compact_field(const struct compactor *c, const struct json *object, const struct json_member *field,
    bool is_top)
{
	bool is_asked = json_lists(c->asked, field->key);
	const struct json *value = field->value;

	if (!is_asked &&
	    ((is_top && str_index(field->key, padding) >= 0) || is_implied(c, object, field)))
		return NULL;
	if (str_index(field->key, answers) >= 0)
		return value;
	if (str_index(field->key, foreign) < 0)
		value = compact(c, value, false);
	if (is_empty(value))
		return is_asked ? value : NULL;
	if (str_index(field->key, tables) >= 0 && json_is_list_of(value, is_object))
		return tabulate(c->arena, value);
	return value;
}

static const struct json *
compact(const struct compactor *c, const struct json *value, bool is_top)
{
	struct json *copy;

	if (json_count(value) == 0)
		return value;
	copy = is_object(value) ? json_new_object(c->arena) : json_new_array(c->arena);
	JSON_FOREACH (member, value) {
		const struct json *kept = is_object(value) ?
		    compact_field(c, value, member, is_top) :
		    compact(c, member->value, false);

		yield_at_pass(member->index);
		if (kept != NULL)
			json_add(copy, member->key, kept);
	}
	return copy;
}

const struct json *
compact_reply(struct arena *arena, const struct json *reply, const struct json *asked)
{
	return compact(&(struct compactor){ arena, asked }, reply, true);
}

/* A copy without the fields that repeat the one named `kept'. */
static struct json *
without_repeats(struct arena *arena, const struct json *error, const char *kept)
{
	struct json *copy = json_new_object(arena);
	struct str message = json_get_str(error, kept);

	JSON_FOREACH (field, error)
		if (str_is(field->key, kept) || !json_is(field->value, JSON_STRING) ||
		    !str_eq(json_str(field->value), message))
			json_add(copy, field->key, field->value);
	return copy;
}

const struct json *
compact_error(struct arena *arena, const struct json *body)
{
	struct json *copy = without_repeats(arena, body, "error");
	const struct json *inner = json_get(body, "error");

	if (is_object(inner))
		json_put(copy, "error",
		    compact_reply(arena, without_repeats(arena, inner, "message"), NULL));
	return compact_reply(arena, copy, NULL);
}
