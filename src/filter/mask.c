#include "filter/mask.h"
#include "engine/engine.h"
#include "filter/predicates.h"
#include "filter/scalar.h"
#include "query/caller_form.h"
#include "schema/suggest.h"
#include "timerange/time_range.h"

#define NO_COLUMN "it has no target column"
#define UNSAFE "a browser would change one of the numbers"
#define CANNOT_TAKE "the filter cannot take that value"
#define NO_GRAIN "it does not offer that time grain"
#define REQUIRED "it requires a value, and cannot be cleared"

struct mask_builder {
	struct arena *arena;
	const struct filter *filter;
	const struct dataset *dataset;
	struct json *state, *form_data;
};

static struct str
label_of(struct arena *arena, const struct json *value)
{
	if (json_is(value, JSON_STRING))
		return json_str(value).len > 0 ? json_str(value) : STR("<empty string>");
	return json_is(value, JSON_NULL) ? STR("<NULL>") : json_text(arena, value);
}

static const char *
clear(const struct mask_builder *b)
{
	json_put(b->state, "value", NULL);
	return filter_is_required(b->filter) ? REQUIRED : NULL;
}

static const char *
clear_select(const struct mask_builder *b)
{
	struct json *nothing;

	if (clear(b) == NULL)
		return NULL;
	nothing = json_push_object(json_put_array(b->form_data, "adhoc_filters"));
	json_put_cstr(nothing, "expressionType", "SQL");
	json_put_cstr(nothing, "clause", "WHERE");
	json_put_cstr(nothing, "sqlExpression", PREDICATE_NOTHING);
	return NULL;
}

static const char *
put_values(const struct mask_builder *b, const struct json *values, bool excludes)
{
	struct buf label = { .arena = b->arena };

	if (json_count(values) > 1 && filter_is_single(b->filter))
		return "it takes a single value";
	if (b->filter->column.len == 0)
		return NO_COLUMN;
	if (!scalars_are_safe(b->arena, values))
		return UNSAFE;
	JSON_FOREACH (value, values) {
		buf_puts(&label, value->index > 0 ? ", " : "");
		buf_add(&label, label_of(b->arena, value->value));
	}
	json_put(b->state, "value", values);
	buf_puts(&label, excludes ? " (excluded)" : "");
	json_put_str(b->state, "label", buf_str(&label));
	json_push(json_put_array(b->form_data, "filters"),
	    predicate_export(b->arena,
		(struct predicate){
		    b->filter->column, excludes ? OP_NOT_IN : OP_IN, .value = values }));
	return NULL;
}

static const char *
set_values(const struct mask_builder *b, const struct json *values)
{
	const struct json *matching = filter_control(b->filter, "operatorType");

	if (filter_is_inverse(b->filter) || (matching != NULL && !json_is_text(matching, "exact")))
		return "it is an inverse or pattern filter, which this tool cannot set";
	return json_count(values) == 0 ? clear_select(b) : put_values(b, values, false);
}

static const char *
set_inverse(const struct mask_builder *b, const struct json *values, bool excludes)
{
	json_put(b->state, "value", NULL);
	json_put_bool(b->state, "excludeFilterValues", excludes);
	return json_count(values) == 0 || put_values(b, values, excludes) == NULL ? NULL :
										    CANNOT_TAKE;
}

static const char *
range_label(struct arena *arena, struct predicates bounds)
{
	const struct predicate *first = bounds.items;
	const char *bound = json_text(arena, first->value).ptr;

	if (bounds.count == 2)
		return arena_printf(
		    arena, "%s ≤ x ≤ %s", bound, json_text(arena, bounds.items[1].value).ptr);
	if (first->op == OP_EQUAL)
		return arena_printf(arena, "x = %s", bound);
	return arena_printf(arena, "x %s %s", first->op == OP_AT_LEAST ? "≥" : "≤", bound);
}

static const char *
set_range(const struct mask_builder *b, const struct json *range)
{
	struct predicates predicates = { .arena = b->arena };

	if (range_is_open(range))
		return clear(b);
	if (!range_suits(b->arena, b->filter, range))
		return "it takes a single value: only a minimum, only a maximum, or both alike";
	if (b->filter->column.len == 0)
		return NO_COLUMN;
	if (!scalars_are_safe(b->arena, range))
		return UNSAFE;
	range_add_predicates(&predicates, b->filter, range);
	json_put(b->form_data, "filters", predicates_export(b->arena, predicates));
	json_put(b->state, "value", range);
	json_put_cstr(b->state, "label", range_label(b->arena, predicates));
	return NULL;
}

static const char *
set_time_range(const struct mask_builder *b, const struct json *range)
{
	if (time_range_is_open(json_str(range)))
		return clear(b);
	json_put(b->state, "value", range);
	json_put(b->form_data, "time_range", range);
	return NULL;
}

static const char *
refuse_grain(const struct mask_builder *b)
{
	const struct dialect *dialect =
	    b->dataset != NULL ? dialect_of(&b->dataset->database) : NULL;
	struct json *offered = json_new_array(b->arena);

	if (dialect == NULL)
		return NO_GRAIN;
	for (int more = 0; more < 2; more++)
		for (const char *const *grain = more ? dialect->more_time_grains :
						       dialect->time_grains;
		     grain != NULL && *grain != NULL; grain++)
			if (grain_is_offered(b->filter, b->dataset, str_from(*grain)))
				json_push_cstr(offered, *grain);
	return arena_printf(b->arena, NO_GRAIN " (available: %s)", suggest_list(b->arena, offered));
}

static const char *
set_time_grain(const struct mask_builder *b, const struct json *grains)
{
	const struct json *grain = json_at(grains, 0);

	if (grain == NULL)
		return clear(b);
	if (b->dataset == NULL || !grain_is_offered(b->filter, b->dataset, json_scalar_text(grain)))
		return NO_GRAIN;
	json_put(b->state, "value", grains);
	json_put(b->state, "label", grain);
	json_put(b->form_data, "time_grain_sqla", grain);
	return NULL;
}

static const char *
set_time_column(const struct mask_builder *b, const struct json *names)
{
	const struct column *column =
	    b->dataset != NULL ? dataset_column(b->dataset, json_str(json_at(names, 0))) : NULL;

	json_put(b->state, "value", names);
	json_put(b->form_data, "granularity_sqla", json_at(names, 0));
	return column != NULL && column->is_dttm ? NULL : CANNOT_TAKE;
}

static const struct {
	enum filter_kind kind;
	const char *field;
	const char *(*set)(const struct mask_builder *, const struct json *);
} setters[] = {
	{ FILTER_SELECT, "values", set_values },
	{ FILTER_RANGE, "range", set_range },
	{ FILTER_TIME, "time_range", set_time_range },
	{ FILTER_TIME_GRAIN, "time_grain", set_time_grain },
};

static struct mask_builder
begin_mask(struct json *mask, const struct filter_node *node)
{
	struct json *filter_state = json_put_object(mask, "filterState");
	struct mask_builder builder = { json_arena(mask), node->filter, node->dataset, filter_state,
		json_put_object(mask, "extraFormData") };

	json_put_str(mask, "id", node->filter->id);
	json_put_object(mask, "ownState");
	return builder;
}

const struct json *
mask_new(struct arena *arena, const struct filter_node *node, const struct json *selection,
    const char **error)
{
	struct json *mask = json_new_object(arena);
	struct mask_builder builder = begin_mask(mask, node);

	*error = "this tool cannot set a filter of its type";
	for (size_t i = 0; i < nitems(setters); i++) {
		const struct json *value = json_get(selection, setters[i].field);

		if (setters[i].kind == node->filter->kind)
			*error = json_is_nothing(value) ?
			    arena_printf(arena, "it takes `%s`", setters[i].field) :
			    setters[i].set(&builder, value);
	}
	return *error == NULL ? mask : NULL;
}

const struct json *
mask_of_value(
    struct arena *arena, const struct filter_node *node, const struct json *value, bool excludes)
{
	struct json *mask = json_new_object(arena);
	struct mask_builder builder = begin_mask(mask, node);

	if (filter_is_inverse(node->filter))
		return set_inverse(&builder, value, excludes) == NULL ? mask : NULL;
	for (size_t i = 0; i < nitems(setters); i++)
		if (setters[i].kind == node->filter->kind)
			return setters[i].set(&builder, value) == NULL ? mask : NULL;
	return NULL;
}

static const char *
set_default_range(const struct mask_builder *b, const struct json *range)
{
	if (range_is_valid(b->arena, range))
		return set_range(b, range);
	if (json_count(range) == 2 &&
	    range_is_valid(b->arena, JSON_ARRAY_OF(b->arena, json_at(range, 1), json_at(range, 0))))
		return "the value is [low, high], and its low is above its high";
	return "the value is [low, high], each a number or null";
}

static const char *
set_default_grain(const struct mask_builder *b, struct str typed)
{
	const struct json *grain = json_string(b->arena, caller_grain(typed));

	return set_time_grain(b, JSON_ARRAY_OF(b->arena, grain)) == NULL ? NULL : refuse_grain(b);
}

static const char *
set_default(const struct mask_builder *b, const struct json *filter_state, bool is_typed)
{
	const struct json *value = json_get(filter_state, "value");
	const struct json *list = json_is_scalar(value) ? JSON_ARRAY_OF(b->arena, value) : value;
	struct str range = json_str(value);
	const char *error;

	switch (b->filter->kind) {
	case FILTER_SELECT:
		if (!json_is_list_of(list, json_is_scalar))
			return "the value is a list of the column's values";
		return filter_is_inverse(b->filter) ?
		    set_inverse(
			b, list, !json_is_false(json_get(filter_state, "excludeFilterValues"))) :
		    set_values(b, list);
	case FILTER_RANGE:
		return set_default_range(b, value);
	case FILTER_TIME:
		if (!json_is(value, JSON_STRING))
			return "the value is a time range, as text";
		if (is_typed && (error = time_range_from_caller(b->arena, range, &range)) != NULL)
			return error;
		return set_time_range(b, json_string(b->arena, range));
	default:
		if (json_count(list) != 1 || !json_is(json_at(list, 0), JSON_STRING))
			return "the value is a list of one name";
		return b->filter->kind == FILTER_TIME_GRAIN ?
		    set_default_grain(b, json_str(json_at(list, 0))) :
		    set_time_column(b, list);
	}
}

const struct json *
mask_of_default(struct arena *arena, const struct filter_node *node,
    const struct json *filter_state, bool is_typed, const char **error)
{
	struct json *mask = json_new_object(arena);
	struct mask_builder builder = begin_mask(mask, node);

	json_remove(mask, "id");
	return (*error = set_default(&builder, filter_state, is_typed)) == NULL ? mask : NULL;
}

/*
 * The page stores the slider's maximum for an open end.  But it reads that back as a limit for any
 * viewer whose slider is longer, as after the data has grown, so the end stays null in a mask.
 */
const char *
mask_warning(struct arena *arena, const struct filter *filter, const struct json *mask)
{
	const struct json *range = json_get(json_get(mask, "filterState"), "value");

	if (filter->kind != FILTER_RANGE || filter_control(filter, "enableSingleValue") != NULL ||
	    json_is_nothing(json_at(range, 0)) || !json_is_nothing(json_at(range, 1)))
		return NULL;
	return arena_printf(arena,
	    "The range of \"%.*s\" has no upper end. Charts obey it, but Superset 4.1 draws that"
	    " handle of the slider at zero. To avoid this, give a high end above every value.",
	    STR_ARG(filter_label(filter->saved)));
}

void
mask_put_warnings(const struct filter_graph *graph, const struct json *state, struct json *result)
{
	for (size_t i = 0; i < graph->count; i++) {
		const struct filter *filter = graph->nodes[i].filter;
		const char *earlier = json_get_cstr(result, "warning");
		const char *warning = mask_warning(
		    json_arena(result), filter, json_find(json_get(state, "dataMask"), filter->id));

		if (warning != NULL && earlier != NULL)
			json_put_printf(result, "warning", "%s %s", earlier, warning);
		else
			json_put_given_cstr(result, "warning", warning);
	}
}
