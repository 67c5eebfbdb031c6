#include "service/result_table.h"
#include "engine/validate_sql.h"
#include "query/object.h"

#define QUOTED_MAX_CHARACTERS 80

/* The filter's value that the database's message quotes.  Any other may come from a hidden row. */
static struct str
quoted_value(struct arena *arena, const char *message, const struct json *value)
{
	struct str text = json_str(value), found = STR_NONE;

	if (text.len > 0 && str_is_utf8(text) &&
	    str_contains(str_from(message), arena_printf(arena, ": \"%.*s\"", STR_ARG(text))))
		return str_first_characters(text, QUOTED_MAX_CHARACTERS);
	JSON_FOREACH (item, value)
		if (found.ptr == NULL)
			found = quoted_value(arena, message, item->value);
	return found;
}

/* NULL unless the database has refused one of the filters' values. */
static const char *
refused_value(struct call *call, const struct json *query, const char *message)
{
	JSON_FOREACH (filter, json_get(query, "filters")) {
		struct str value =
		    quoted_value(call->arena, message, json_get(filter->value, "val"));
		struct str column = json_get_str(filter->value, "col");

		if (value.ptr == NULL)
			continue;
		return arena_printf(call->arena, "The value \"%.*s\" %s %s.", STR_ARG(value),
		    str_contains(str_from(message), "for enum ") ? "is not one of the labels of" :
								   "does not suit the type of",
		    column.len == 0 || user_is_restricted(call->user) ?
			"its column" :
			arena_printf(call->arena, "the column \"%.*s\"", STR_ARG(column)));
	}
	return NULL;
}

static struct query_result
run(struct call *call, const struct plan *plan, const struct json *query)
{
	const char *error = validate_patterns(grant_dataset(plan->grant), query);
	struct query_result result;

	if (error != NULL || (error = validate_under_rules(plan)) != NULL)
		return query_refused(error);
	result = warehouse_run(call->service->warehouses, call->task, plan);
	if (result.error.code == ERROR_TOO_LARGE)
		error = error_text(ERROR_TOO_LARGE);
	if (result.error.code == ERROR_VALUE)
		error = refused_value(call, query, result.error.for_log);
	return error != NULL ? query_refused(error) : result;
}

struct query_result
result_table_run(struct call *call, const struct grant *grant, const struct json *query,
    struct query_origin origin)
{
	struct plan *plan = ARENA_NEW(call->arena, struct plan);
	const char *error = object_read(call->arena, grant, query, origin, plan);
	struct query_result result;

	call_note(call, "dataset", grant_dataset(grant)->id);
	if (origin.chart_id != 0)
		call_note(call, "chart", origin.chart_id);
	if (error == NULL)
		error = validate_query(plan, query);
	result = error != NULL ? query_refused(error) : run(call, plan, query);
	result.names_column = error != NULL;
	return result;
}
