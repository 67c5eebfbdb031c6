#include "filter/discovery/choices.h"
#include "filter/scalar.h"

/* A `real' column rounds the probe before it compares. */
static bool
is_near_miss(struct arena *arena, const struct json *exact, const struct json *found)
{
	return json_is(exact, JSON_NUMBER) && json_is(found, JSON_NUMBER) &&
	    json_number_cmp(arena, exact, found) != 0;
}

void
choices_from_rows(
    struct arena *arena, struct question *q, const struct query_result *result, size_t row_cap)
{
	enum generic_type type = column_generic_type(q->node->column);
	bool dropped = false, oversized = false;

	for (size_t i = 0; i < result->count && i < q->limit && !oversized; i++) {
		const struct json *value = scalar_from_cell(arena, &result->cells[i], type);

		/* Lists lose values from the end only, so all that follows a huge one goes too. */
		if (result->cells[i].kind == CELL_OVERSIZED)
			oversized = true;
		else if (value == NULL)
			dropped = true;
		else if (!is_near_miss(arena, q->exact, value))
			json_push(q->values, value);
	}

	if (dropped && q->exact != NULL) {
		json_truncate(q->values, 0);
		q->reason = REASON_INVALID_SCALAR;
	} else if (oversized) {
		q->reason = REASON_RESPONSE_LIMIT;
	} else if (result->count > q->limit || result->count >= row_cap || result->cut) {
		q->reason = REASON_ROW_LIMIT;
	} else {
		q->reason = dropped ? REASON_DROPPED_SCALAR : REASON_NONE;
	}
}

const struct json *
choices_all(struct arena *arena, const struct filter_node *node, const struct query_result *result)
{
	struct json *values = json_new_array(arena);

	for (size_t i = 0; i < result->count; i++) {
		const struct json *value =
		    scalar_from_cell(arena, &result->cells[i], column_generic_type(node->column));

		if (value == NULL)
			return NULL;
		json_push(values, value);
	}
	return values;
}
