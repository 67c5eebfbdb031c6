#include "query/conditions.h"

const char *const predicate_op_names[] = { "==", "!=", ">", "<", ">=", "<=", "LIKE", "NOT LIKE",
	"ILIKE", "NOT ILIKE", "IN", "NOT IN", "IS NULL", "IS NOT NULL", "IS TRUE", "IS FALSE",
	"TEMPORAL_RANGE", [OP_UNKNOWN] = NULL };

void
predicates_add(struct predicates *list, struct predicate predicate)
{
	*ARENA_PUSH(list->arena, list->items, list->count) = predicate;
}

struct predicate
predicate_import(const struct json *filter)
{
	int op = str_index(json_str(json_get(filter, "op")), predicate_op_names);

	return (struct predicate){ json_str(json_get(filter, "col")),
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

struct predicate
predicate_import_ad_hoc(struct arena *arena, const struct json *item)
{
	struct json *filter = json_new_object(arena);

	json_put(filter, "col", json_get(item, "subject"));
	json_put(filter, "op", json_get(item, "operator"));
	if (json_get(item, "comparator") != NULL)
		json_put(filter, "val", json_get(item, "comparator"));
	return predicate_import(filter);
}

const struct json *
predicate_export(struct arena *arena, struct predicate predicate)
{
	struct json *filter;

	if (predicate.source != NULL && json_get(predicate.source, "val") == predicate.value)
		return predicate.source;
	if (predicate.source != NULL) {
		filter = json_copy(arena, predicate.source);
	} else {
		json_put_str(filter = json_new_object(arena), "col", predicate.column);
		json_put_cstr(filter, "op", predicate_op_names[predicate.op]);
	}
	json_put(filter, "val", predicate.value);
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
