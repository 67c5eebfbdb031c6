#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "engine/superset/query.h"
#include "query/object.h"
#include "query/operand.h"

/* Wider than the rounding of any floating-point type. */
#define NEARBY 1e-6

static void
add_filter(struct json *filters, struct str column, enum predicate_op op, const struct json *value)
{
	json_push(filters,
	    predicate_export(
		json_arena(filters), (struct predicate){ column, op, .value = value }));
}

/* Engines escape patterns in different ways, so all but letters and digits become wildcards. */
static void
add_pattern(struct json *filters, struct str column, struct str text)
{
	struct buf pattern = { .arena = json_arena(filters) };

	buf_putc(&pattern, '%');
	for (size_t i = 0; i < text.len; i++) {
		if (isalnum((unsigned char)text.ptr[i]))
			buf_putc(&pattern, text.ptr[i]);
		else if (str_is_ascii(str_slice(text, i, i + 1)))
			buf_putc(&pattern, '_');
		else if (pattern.data[pattern.len - 1] != '%')
			buf_putc(&pattern, '%');
	}
	buf_putc(&pattern, '%');
	add_filter(filters, column, OP_ILIKE, json_string(json_arena(filters), buf_str(&pattern)));
}

static void
add_surroundings(struct json *filters, struct str column, const struct json *number)
{
	struct arena *arena = json_arena(filters);
	double value = json_to_double(number), margin = fabs(value) * NEARBY;

	add_filter(filters, column, OP_AT_LEAST,
	    json_number(arena, str_printf(arena, "%.17g", value - margin)));
	add_filter(filters, column, OP_AT_MOST,
	    json_number(arena, str_printf(arena, "%.17g", value + margin)));
}

/* Superset trims, translates or mangles some text, and a `real' misses numbers that it holds. */
static bool
survives_superset(struct arena *arena, const struct json *value)
{
	struct operand literal = operand_literal(arena, value), selected = operand_pattern(value);

	if (literal.kind != OPERAND_TEXT)
		return !operand_is_rounded_in_real(&literal);
	return selected.kind == OPERAND_TEXT && str_eq(selected.text, literal.text) &&
	    !str_contains(literal.text, "\\") && !str_has_nul(literal.text);
}

/* Returns whether rows other than the probe's may come back. */
static bool
add_probe(struct json *filters, const struct plan *plan)
{
	const struct json *only =
	    json_count(plan->values.in_values) == 1 ? json_at(plan->values.in_values, 0) : NULL;
	bool exact = true;

	if (plan->values.search.len > 0) {
		add_pattern(filters, plan->values.column, plan->values.search);
		return true;
	}
	JSON_FOREACH (value, plan->values.in_values)
		exact &= survives_superset(json_arena(filters), value->value);
	if (plan->values.in_values != NULL && exact)
		add_filter(filters, plan->values.column, OP_IN, plan->values.in_values);
	else if (json_is(only, JSON_STRING))
		add_pattern(filters, plan->values.column, json_scalar_text(only));
	else if (json_is(only, JSON_NUMBER))
		add_surroundings(filters, plan->values.column, only);
	return !exact;
}

static void
put_if_set(struct json *object, const char *key, struct str text)
{
	if (text.ptr != NULL)
		json_put_str(object, key, text);
}

/* A dataset whose template reads these would show other rows than it shows the dropdown. */
static bool
is_paged(const struct plan *plan)
{
	struct str sql = grant_dataset(plan->grant)->sql;

	return plan->values.is_bulk && !str_contains(sql, "row_limit") &&
	    !str_contains(sql, "row_offset");
}

struct remote_window
remote_window(const struct plan *plan)
{
	size_t most = (size_t)grant_user(plan->grant)->options->sql_max_row;

	if (!is_paged(plan))
		return (struct remote_window){ 0, plan->row_cap };
	return (struct remote_window){ plan->offset, MIN(plan->limit, most) };
}

const struct json *
remote_query(struct arena *arena, const struct plan *plan, bool *loose)
{
	struct json *query = json_new_object(arena), *extras = json_put_object(query, "extras");
	struct json *metrics = json_put_array(query, "metrics");
	struct json *orders = json_put_array(query, "orderby");
	struct remote_window window = remote_window(plan);
	struct json *filters = predicates_export(arena, plan->conditions.filters);
	bool by_metric = plan->values.sort_metric.len > 0;

	json_put(query, "filters", filters);
	json_push_str(json_put_array(query, "columns"), plan->values.column);
	if (by_metric)
		json_push_str(metrics, plan->values.sort_metric);
	object_add_order(orders,
	    json_string(arena, by_metric ? plan->values.sort_metric : plan->values.column),
	    !plan->values.descending);

	/* Pages would overlap if ties were left to chance. */
	if (by_metric && plan->values.is_bulk)
		object_add_order(orders, json_string(arena, plan->values.column), true);

	*loose = add_probe(filters, plan);
	json_put_str(extras, "where", object_join_clauses(arena, plan->conditions.where));
	json_put_str(extras, "having", object_join_clauses(arena, plan->conditions.having));
	put_if_set(extras, "time_grain_sqla", plan->conditions.time_grain);
	put_if_set(query, "time_range", plan->conditions.time_range);
	put_if_set(query, "granularity", plan->conditions.time_column);

	json_put_int(query, "row_limit", (int64_t)window.limit);
	if (window.offset > 0)
		json_put_int(query, "row_offset", (int64_t)window.offset);
	json_put(query, "url_params",
	    plan->conditions.url_params != NULL ? plan->conditions.url_params :
						  json_new_object(arena));
	return query;
}
