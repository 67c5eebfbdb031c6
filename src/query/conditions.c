#include "query/conditions.h"

const char *const predicate_op_names[] = { "==", "!=", ">", "<", ">=", "<=", "LIKE", "NOT LIKE",
	"ILIKE", "NOT ILIKE", "IN", "NOT IN", "IS NULL", "IS NOT NULL", "IS TRUE", "IS FALSE",
	"TEMPORAL_RANGE", [OP_UNKNOWN] = NULL };

enum operator_takes
operator_takes(struct str name)
{
	if (str_starts(name, "IS "))
		return TAKES_NOTHING;
	if (str_ends(name, "IN"))
		return TAKES_LIST;
	if (str_ends(name, "LIKE"))
		return TAKES_PATTERN;
	return str_is(name, predicate_op_names[OP_TIME_RANGE]) ? TAKES_RANGE : TAKES_ONE;
}

struct conditions
conditions_new(struct arena *arena)
{
	return (struct conditions){ .filters.arena = arena,
		.where = json_new_array(arena),
		.having = json_new_array(arena) };
}

void
predicates_add(struct predicates *list, struct predicate predicate)
{
	*ARENA_PUSH(list->arena, list->items, list->count) = predicate;
}

bool
predicate_has_usable_value(struct predicate p)
{
	enum operator_takes takes = operator_takes(str_from(predicate_op_names[p.op]));

	if (takes == TAKES_NOTHING)
		return true;
	if (takes == TAKES_PATTERN)
		return json_is(p.value, JSON_STRING);
	if (json_is(p.value, JSON_ARRAY))
		return json_is_list_of(p.value, json_is_scalar) &&
		    (takes == TAKES_LIST ? json_count(p.value) > 0 : json_count(p.value) == 1);
	return json_is_nothing(p.value) ? p.op == OP_EQUAL || p.op == OP_NOT_EQUAL :
					  json_is_scalar(p.value);
}

struct predicate
predicate_import(const struct json *filter)
{
	int op = str_index(json_get_str(filter, "op"), predicate_op_names);

	return (struct predicate){ json_get_str(filter, "col"),
		op >= 0 ? (enum predicate_op)op : OP_UNKNOWN, json_get(filter, "val"), filter };
}

struct predicates
predicates_import(struct arena *arena, const struct json *filters)
{
	struct predicates list = { .arena = arena };

	JSON_FOREACH (filter, filters)
		predicates_add(&list, predicate_import(filter->value));
	return list;
}

struct json *
predicate_put(
    struct json *filter, const struct json *column, const struct json *op, const struct json *value)
{
	json_put(filter, "col", column);
	json_put(filter, "op", op);
	json_put(filter, "val", value);
	return filter;
}

static struct predicate
import_simple(struct arena *arena, const struct json *item)
{
	const struct json *value = json_get(item, "comparator");
	struct json *filter = predicate_put(
	    json_new_object(arena), json_get(item, "subject"), json_get(item, "operator"), value);

	if (value == NULL)
		json_remove(filter, "val");
	return predicate_import(filter);
}

struct ad_hoc_filter
ad_hoc_import(struct arena *arena, const struct json *item)
{
	struct str type = json_get_str(item, "expressionType"),
		   clause = json_get_str(item, "clause");
	struct ad_hoc_filter filter = { str_is(type, "SIMPLE"), str_is(type, "SQL"),
		str_is(clause, "WHERE"), str_is(clause, "HAVING"),
		.sql = json_get(item, "sqlExpression") };

	if (filter.is_simple)
		filter.predicate = import_simple(arena, item);
	return filter;
}

const struct json *
predicate_export(struct arena *arena, struct predicate predicate)
{
	struct json *filter;

	if (predicate.source == NULL)
		return predicate_put(json_new_object(arena), json_string(arena, predicate.column),
		    json_string(arena, str_from(predicate_op_names[predicate.op])),
		    predicate.value);
	if (json_get(predicate.source, "val") == predicate.value)
		return predicate.source;
	json_put(filter = json_copy(arena, predicate.source), "val", predicate.value);
	return filter;
}

struct json *
predicates_export(struct arena *arena, struct predicates list)
{
	struct json *filters = json_new_array(arena);

	PREDICATES_FOREACH (p, list)
		json_push(filters, predicate_export(arena, *p));
	return filters;
}
