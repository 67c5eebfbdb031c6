#include <string.h>

#include "chart/control.h"
#include "chart/ref.h"
#include "query/caller_form.h"
#include "query/cell_rows.h"
#include "query/comparison.h"
#include "query/object.h"
#include "schema/suggest.h"
#include "service/dataset/conditions.h"
#include "service/dataset/fields.h"

#define QUOTED_MAX_CHARACTERS 255

static const char *const aggregates[] = { "SUM", "COUNT", "COUNT_DISTINCT", "AVG", "MIN", "MAX",
	"MEDIAN", "STDDEV_SAMP", "STDDEV", "VAR_SAMP", "VAR", NULL };

/* "SUM(revenue)", in its parts. */
struct aggregate_call {
	struct str function, column;
};

static bool
split_call(struct str text, struct aggregate_call *call)
{
	const char *opening = text.len > 0 ? memchr(text.ptr, '(', text.len) : NULL;
	size_t distinct = STR("DISTINCT ").len;
	struct str inner;

	if (opening == NULL || !str_ends(text, ")"))
		return false;
	call->function = str_trim(str_slice(text, 0, (size_t)(opening - text.ptr)), STR_BLANKS);
	inner =
	    str_trim(str_slice(text, (size_t)(opening - text.ptr) + 1, text.len - 1), STR_BLANKS);
	if (str_is_nocase(call->function, "COUNT") && inner.len > distinct &&
	    str_is_nocase(str_slice(inner, 0, distinct), "DISTINCT ")) {
		call->function = STR("COUNT_DISTINCT");
		inner = str_trim(str_slice(inner, distinct, inner.len), STR_BLANKS);
	}
	if (inner.len > 2 && str_starts(inner, "\"") && str_ends(inner, "\""))
		inner = str_slice(inner, 1, inner.len - 1);
	call->column = inner;
	return true;
}

/* The metric's part of "revenue__change"; STR_NONE without such an ending. */
static struct str
without_suffix(struct str name)
{
	for (const char *const *suffix = comparison_suffixes; *suffix != NULL; suffix++)
		if (str_ends(name, *suffix))
			return str_slice(name, 0, name.len - strlen(*suffix));
	return STR_NONE;
}

static void
add_inner_names(struct arena *arena, struct part_names *names, const struct json *tree)
{
	struct str text = json_str(tree);
	struct aggregate_call call;

	if (without_suffix(text).len > 0)
		part_names_add(names, text = arena_str(arena, without_suffix(text)));
	if (split_call(text, &call))
		part_names_add(names, arena_str(arena, call.column));
	JSON_FOREACH (member, tree)
		add_inner_names(arena, names, member->value);
}

void
dataset_fields_add_names(struct arena *arena, struct part_names *names, const struct json *request)
{
	part_names_add_tree(names, request);
	add_inner_names(arena, names, json_get(request, "metrics"));
	add_inner_names(arena, names, json_get(request, "having"));
	add_inner_names(arena, names, json_get(request, "order_by"));
}

static const struct json *
read_ref(struct form *form, const struct json *ref)
{
	struct json *count;

	if (!json_has_text(ref, "name", "*") || !json_has_text(ref, "aggregate", "COUNT") ||
	    json_given(ref, "sql_expression") != NULL ||
	    json_is_true(json_get(ref, "saved_metric")))
		return ref_metric(form, ref);
	count = json_new_object(form->arena);
	json_put_cstr(count, "expressionType", "SQL");
	json_put_cstr(count, "sqlExpression", "COUNT(*)");
	json_put_str(count, "label",
	    json_get_str(ref, "label").len > 0 ? json_get_str(ref, "label") : STR("COUNT(*)"));
	return count;
}

/* The names that the request has given its metrics so far. */
static const struct json *
metric_names(const struct dataset_fields *fields)
{
	const struct json *labels = chart_labels(fields->form.arena, fields->metrics);

	return fields->is_compared ?
	    comparison_names(fields->form.arena, &(struct period_comparison){ .labels = labels }) :
	    labels;
}

static void
fail_for_name(struct dataset_fields *fields, struct str name)
{
	struct form *form = &fields->form;
	const char *nearest = suggest_nearest(form->arena, name, metric_names(fields));
	struct str shown = str_first_characters(name, QUOTED_MAX_CHARACTERS);

	if (dataset_column(form->dataset, name) != NULL)
		form_fail(form,
		    "\"%.*s\" is a column; as a metric it needs an aggregate, such as SUM(%.*s) or COUNT_DISTINCT(%.*s).",
		    STR_ARG(shown), STR_ARG(shown), STR_ARG(shown));
	else if (without_suffix(name).len > 0 && !fields->is_compared)
		form_fail(form, "\"%.*s\" needs compare_to.", STR_ARG(shown));
	else if (nearest != NULL || !ref_refuse_expression(form, name))
		form_fail(form, "The dataset has no metric \"%.*s\"%s.", STR_ARG(shown),
		    nearest != NULL ?
			arena_printf(form->arena, " (nearest: %s)", nearest) :
			dataset_suggest(form->arena, form->dataset, DATASET_METRIC, name));
}

/* A saved metric's name wins over the same text as an aggregate, whose label is the text. */
static const struct json *
read_metric_text(struct dataset_fields *fields, struct str text)
{
	struct form *form = &fields->form;
	struct aggregate_call call;
	struct json *ref;
	int index;

	if (dataset_metric(form->dataset, text) != NULL)
		return json_string(form->arena, text);
	if (!split_call(text, &call)) {
		fail_for_name(fields, text);
		return NULL;
	}
	if ((index = str_index_nocase(call.function, aggregates)) < 0) {
		if ((!str_is_made_of(
			 arena_cstr(form->arena, call.function), STR_LETTERS STR_DIGITS "_") ||
			str_contains(call.column, "(")) &&
		    ref_refuse_expression(form, text))
			return NULL;
		form_fail(form, "%s.",
		    suggest_allowed(form->arena,
			"A metric is neither a saved one nor a known aggregate of a column",
			call.function, json_words(form->arena, aggregates)));
		return NULL;
	}
	ref = json_new_object(form->arena);
	json_put_str(ref, "name", call.column);
	json_put_cstr(ref, "aggregate", aggregates[index]);
	json_put_str(ref, "label", text);
	return read_ref(form, ref);
}

/* The item of the columns or the metrics that has this label, or NULL. */
static const struct json *
labelled(const struct json *items, struct str label)
{
	JSON_FOREACH (item, items)
		if (str_eq(chart_label(json_arena(items), item->value), label))
			return item->value;
	return NULL;
}

/* A metric that is tested or compared joins those that are shown.  NULL after a failure. */
static const struct json *
show_metric(struct dataset_fields *fields, struct str name)
{
	const struct json *metric = labelled(fields->metrics, name);
	struct str stem = fields->is_compared ? without_suffix(name) : STR_NONE;

	if (metric == NULL && stem.len > 0 && dataset_metric(fields->form.dataset, name) == NULL)
		metric = labelled(fields->metrics, name = arena_str(fields->form.arena, stem));
	if (metric == NULL && (metric = read_metric_text(fields, name)) != NULL)
		json_push(fields->metrics, metric);
	return metric;
}

static const struct json *
rounded(struct arena *arena, struct str column, struct str grain)
{
	return object_axis_column(arena, json_string(arena, column), json_string(arena, grain));
}

/*
 * The grain rounds the time column if that is named, and else the times among the columns.
 * If it finds none there, the time column joins them, in front.
 */
static void
read_columns(struct dataset_fields *fields)
{
	struct form *form = &fields->form;
	const struct column *time_column =
	    dataset_request_time_column(form->dataset, fields->request);
	bool is_named = json_get_str(fields->request, "time_column").len > 0, found = false;
	struct json *given = json_new_array(form->arena);

	JSON_FOREACH (item, json_get(fields->request, "columns")) {
		const struct column *column = dataset_column(form->dataset, json_str(item->value));
		bool rounds = fields->grain.len > 0 && column != NULL && column->is_dttm &&
		    (!is_named || column == time_column);

		if (column == NULL)
			ref_refuse_expression(form, json_str(item->value));
		json_push(given,
		    rounds ? rounded(form->arena, column->name, fields->grain) : item->value);
		found |= rounds;
	}
	if (fields->grain.len > 0 && !found) {
		if (time_column != NULL && time_column->is_dttm)
			json_push(fields->columns,
			    rounded(form->arena, time_column->name, fields->grain));
		else
			form_fail(form,
			    "time_grain needs a time column: name one that has is_dttm as time_column.");
	}
	json_append(fields->columns, given);
}

/* The least or the greatest of a column that holds no numbers. */
static bool
gives_no_number(const struct dataset *dataset, const struct json *metric)
{
	const struct column *column;

	if (str_index(json_get_str(metric, "aggregate"), WORDS("MIN", "MAX")) < 0)
		return false;
	column = dataset_column(dataset, json_get_str(json_get(metric, "column"), "column_name"));
	return column_stored_type(column) != GENERIC_NUMERIC &&
	    column_stored_type(column) != GENERIC_NONE;
}

static void
read_test(struct dataset_fields *fields, const struct json *given)
{
	const struct json *name = json_get(given, "metric");
	const struct json *metric = show_metric(fields, json_str(name));

	if (gives_no_number(fields->form.dataset, metric))
		form_fail(&fields->form, CELL_ROWS_NO_NUMBER ".", STR_ARG(json_str(name)));
	predicate_put(
	    json_push_object(fields->tests), name, json_get(given, "op"), json_get(given, "val"));
}

/* Some engines refuse a key that is repeated. */
static void
add_order(struct dataset_fields *fields, const struct json *key, bool ascending)
{
	struct arena *arena = fields->form.arena;

	JSON_FOREACH (pair, fields->order)
		if (str_eq(chart_label(arena, json_at(pair->value, 0)), chart_label(arena, key)))
			return;
	object_add_order(fields->order, key, ascending);
}

static const struct json *
label_of(const struct dataset_fields *fields, const struct json *item)
{
	return json_string(fields->form.arena, chart_label(fields->form.arena, item));
}

/* A query object sorts by an ad hoc metric itself; a comparison sorts by its columns' names. */
static const struct json *
read_sort_key(struct dataset_fields *fields, const struct json *name)
{
	struct form *form = &fields->form;
	struct str text = json_str(name), stem = without_suffix(text);
	const struct json *metric = labelled(fields->metrics, text);
	const char *nearest;

	if (labelled(fields->columns, text) != NULL ||
	    (fields->is_compared && str_ends(text, COMPARISON_EARLIER) &&
		json_is(labelled(fields->columns, stem), JSON_OBJECT)))
		return name;
	if (metric == NULL && dataset_metric(form->dataset, text) == NULL) {
		if (dataset_column(form->dataset, text) != NULL)
			form_fail(form, "To sort by the column \"%.*s\", add it to columns.",
			    STR_ARG(text));
		else if (stem.len == 0 && !str_ends(text, ")") &&
		    (nearest = suggest_nearest(
			 form->arena, text, chart_labels(form->arena, fields->columns))) != NULL)
			form_fail(
			    form, "order_by names no column or metric (nearest: %s).", nearest);
	}
	if (fields->is_compared)
		return show_metric(fields, text) != NULL ? name : NULL;
	return metric != NULL ? metric : read_metric_text(fields, text);
}

/* Without names, a direction is the first field's; without either, periods come in their order. */
static void
read_order(struct dataset_fields *fields)
{
	const struct json *descends = json_get(fields->request, "order_desc"), *key;
	const struct json *first = json_at(fields->metrics, 0);

	JSON_FOREACH (name, json_get(fields->request, "order_by"))
		if ((key = read_sort_key(fields, name->value)) != NULL)
			add_order(fields, key, json_is_false(descends));
	JSON_FOREACH (
	    column, descends == NULL && json_count(fields->order) == 0 ? fields->columns : NULL)
		if (json_is(column->value, JSON_OBJECT))
			add_order(fields, label_of(fields, column->value), true);
	if (json_count(fields->order) == 0 &&
	    (descends != NULL || (first != NULL && json_count(fields->columns) > 0))) {
		key = first != NULL ? first : json_at(json_get(fields->request, "columns"), 0);
		add_order(fields, fields->is_compared ? label_of(fields, key) : key,
		    json_is_false(descends));
	}
	JSON_FOREACH (column, fields->columns)
		add_order(fields, label_of(fields, column->value), true);
}

const struct json *
dataset_fields_labels(const struct dataset_fields *fields)
{
	struct json *labels = chart_labels(fields->form.arena, fields->columns);

	json_append(labels, chart_labels(fields->form.arena, fields->metrics));
	return labels;
}

struct dataset_fields
dataset_fields_read(struct arena *arena, const struct grant *grant, const struct json *request)
{
	struct dataset_fields fields = { .form = { arena, grant_user(grant), grant_dataset(grant),
					     .data = json_new_object(arena),
					     .warnings = json_new_array(arena) },
		.request = request,
		.columns = json_new_array(arena),
		.metrics = json_new_array(arena),
		.order = json_new_array(arena),
		.tests = json_new_array(arena),
		.grain = caller_grain(json_get_str(request, "time_grain")),
		.is_compared = json_given(request, "compare_to") != NULL };

	read_columns(&fields);
	JSON_FOREACH (item, json_get(request, "metrics")) {
		const struct json *metric = json_is(item->value, JSON_OBJECT) ?
		    read_ref(&fields.form, item->value) :
		    read_metric_text(&fields, json_str(item->value));

		if (metric == NULL)
			return fields;
		json_push(fields.metrics, metric);
	}
	JSON_FOREACH (test, json_get(request, "having"))
		if (fields.form.user_error == NULL)
			read_test(&fields, test->value);
	if (fields.form.user_error == NULL)
		read_order(&fields);
	return fields;
}
