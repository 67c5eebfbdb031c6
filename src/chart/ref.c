#include <string.h>
#include <strings.h>

#include "chart/control.h"
#include "chart/ref.h"
#include "engine/engine.h"
#include "engine/validate_sql.h"
#include "template/template.h"

#define QUOTED_MAX_CHARACTERS 255

/* Superset's metric control lacks these aggregates, so they are saved as SQL. */
static const struct {
	const char *name;
	enum aggregate aggregate;
} sql_aggregates[] = {
	{ "MEDIAN", AGGREGATE_MEDIAN },
	{ "STDDEV_SAMP", AGGREGATE_STDDEV_SAMP },
	{ "STDDEV", AGGREGATE_STDDEV_SAMP },
	{ "VAR_SAMP", AGGREGATE_VAR_SAMP },
	{ "VAR", AGGREGATE_VAR_SAMP },
};

bool
ref_names_equal(struct str a, struct str b)
{
	return a.len == b.len &&
	    (str_eq(a, b) || (!str_has_nul(a) && strncasecmp(a.ptr, b.ptr, a.len) == 0));
}

static const struct column *
find_column(const struct dataset *dataset, struct str name)
{
	const struct column *found = dataset_column(dataset, name);

	for (size_t i = 0; found == NULL && i < dataset_columns(dataset).count; i++)
		if (ref_names_equal(dataset_columns(dataset).items[i].name, name))
			found = &dataset_columns(dataset).items[i];
	return found;
}

static const struct metric *
find_metric(const struct dataset *dataset, struct str name)
{
	const struct metric *found = dataset_metric(dataset, name);

	for (size_t i = 0; found == NULL && i < dataset_metrics(dataset).count; i++)
		if (ref_names_equal(dataset_metrics(dataset).items[i].name, name))
			found = &dataset_metrics(dataset).items[i];
	return found;
}

bool
ref_is_time(const struct dataset *dataset, const struct json *name)
{
	const struct column *column = dataset_column(dataset, json_str(name));

	return column != NULL && column_generic_type(column) == GENERIC_TEMPORAL;
}

bool
ref_is_metric(const struct json *ref)
{
	return json_given(ref, "aggregate") != NULL || json_given(ref, "sql_expression") != NULL ||
	    json_is_true(json_get(ref, "saved_metric"));
}

static struct str
aggregate_of(const struct json *ref)
{
	struct str aggregate = json_get_str(ref, "aggregate");

	return aggregate.len > 0 ? aggregate : STR("SUM");
}

static struct str
label_of(struct arena *arena, const struct json *ref, struct str name)
{
	struct str label = json_get_str(ref, "label");

	return label.len > 0 ?
	    label :
	    str_printf(arena, "%.*s(%.*s)", STR_ARG(aggregate_of(ref)), STR_ARG(name));
}

/* The saved chart's ad hoc columns, or its ad hoc metrics. */
static const struct json *
saved_items(const struct form *form, enum control_kind kinds)
{
	const struct json *controls = chart_types_controls(form->arena,
	    kinds == CONTROL_ANY_METRIC ? WORDS("metrics") :
					  WORDS("x_axis", "groupby", "all_columns"),
	    kinds);
	struct json *all = json_new_array(form->arena);

	JSON_FOREACH (control, controls) {
		const struct json *items =
		    chart_control_list(form->arena, form->saved, json_str(control->value).ptr);

		JSON_FOREACH (item, items)
			if (json_is(item->value, JSON_OBJECT))
				json_push(all, item->value);
	}
	return all;
}

static const struct json *
find_by_label(const struct form *form, enum control_kind kinds, const struct json *ref)
{
	const struct json *items = saved_items(form, kinds);
	struct str name = json_get_str(ref, "name");

	if (ref_is_metric(ref) || find_column(form->dataset, name) != NULL)
		return NULL;
	JSON_FOREACH (item, items)
		if (str_eq(chart_label(form->arena, item->value), name))
			return item->value;
	return NULL;
}

const struct json *
ref_saved_metric(const struct form *form, const struct json *ref)
{
	return find_by_label(form, CONTROL_ANY_METRIC, ref);
}

static bool
agrees(const struct json *a, const struct json *b, const char *key)
{
	return str_eq(json_get_str(a, key), json_get_str(b, key));
}

/* Sorts, colours and column styles go by a metric's label, so it changes only on request. */
static const struct json *
keep_saved_metric(const struct form *form, const struct json *ref, const struct json *made)
{
	const struct json *items = saved_items(form, CONTROL_ANY_METRIC), *found = made;
	bool is_simple = json_has_text(made, "expressionType", "SIMPLE");

	JSON_FOREACH (item, made != NULL ? items : NULL) {
		const struct json *saved = item->value;

		if (!agrees(saved, made, "expressionType") ||
		    !agrees(saved, made, is_simple ? "aggregate" : "sqlExpression") ||
		    (is_simple &&
			!agrees(
			    json_get(saved, "column"), json_get(made, "column"), "column_name")))
			continue;
		if (str_eq(chart_label(form->arena, saved), chart_label(form->arena, made)))
			return saved;
		if (found == made && json_get_str(ref, "label").len == 0)
			found = saved;
	}
	return found;
}

bool
ref_refuse_expression(struct form *form, struct str text)
{
	const char *name = arena_cstr(form->arena, text), *hint;

	if (text.len < 3 ||
	    (strpbrk(name, "()+*/<>=|") == NULL && strstr(name, " - ") == NULL &&
		strncasecmp(name, "CASE WHEN ", STR("CASE WHEN ").len) != 0))
		return false;
	hint = dataset_suggest(form->arena, form->dataset, DATASET_COLUMN, text);
	form_fail(form,
	    "An expression is not taken in place of a name: the dataset has no \"%.*s\"%s."
	    " Group by the column that it tests, or send a metric as {sql_expression, label}.",
	    STR_ARG(str_first_characters(text, QUOTED_MAX_CHARACTERS)),
	    str_starts(str_from(hint), " (nearest") ? hint : "");
	return true;
}

const struct json *
ref_column(struct form *form, struct str name)
{
	const struct column *column = find_column(form->dataset, name);

	if (column != NULL)
		return json_string(form->arena, column->name);
	if (find_metric(form->dataset, name) == NULL && ref_refuse_expression(form, name))
		return NULL;
	form_fail(form, "The dataset has no column \"%.*s\"%s.", STR_ARG(name),
	    find_metric(form->dataset, name) != NULL ?
		"; for the metric, set saved_metric" :
		dataset_suggest(form->arena, form->dataset, DATASET_COLUMN, name));
	return NULL;
}

static void
ignore_label(struct form *form, const struct json *ref)
{
	if (json_get_str(ref, "label").len > 0)
		form_warn(form, "The label of \"%.*s\" was ignored: the dataset names it.",
		    STR_ARG(json_get_str(ref, "name")));
}

static bool
check_ref(struct form *form, const struct json *ref)
{
	bool has_name = json_given(ref, "name") != NULL;
	bool fits = json_given(ref, "sql_expression") == NULL ?
	    has_name :
	    !has_name && json_given(ref, "aggregate") == NULL &&
		!json_is_true(json_get(ref, "saved_metric")) && json_get_str(ref, "label").len > 0;

	if (!fits)
		form_fail(form,
		    "Each column or metric needs a name, or else a sql_expression with a label and"
		    " without aggregate and saved_metric.");
	return fits;
}

struct str
ref_labelled_column(const struct dataset *dataset, const struct json *value)
{
	struct str sql = json_get_str(value, "sqlExpression");

	return sql.len > 0 && dataset_column(dataset, sql) != NULL ? sql : STR_NONE;
}

/* Why a column cannot take a label, which makes its name a piece of SQL; NULL if it can. */
static const char *
label_obstacle(const struct form *form, const struct json *column, struct str label)
{
	const struct column *other = find_column(form->dataset, label);
	const struct chart_type *type = chart_type_of(json_get_str(form->data, "viz_type"));

	if (type != NULL && type->is_legacy)
		return "this type of chart takes only plain columns";
	if (ref_is_time(form->dataset, column))
		return "a time column would lose its grain";
	if (!str_is_made_of(json_str(column).ptr, STR_LETTERS STR_DIGITS "_"))
		return "its name is not a plain word";
	if (other != NULL && !str_eq(other->name, json_str(column)))
		return "another column has that name";
	return NULL;
}

/* Without a label, a column keeps the one that it has in the chart. */
static const struct json *
label_column(struct form *form, const struct json *column, struct str label)
{
	const struct json *items = saved_items(form, CONTROL_ANY_COLUMN);
	struct json *made = json_new_object(form->arena);
	const char *obstacle;

	JSON_FOREACH (item, items)
		if (str_eq(ref_labelled_column(form->dataset, item->value), json_str(column)) &&
		    label_obstacle(form, column, chart_label(form->arena, item->value)) == NULL &&
		    (label.len == 0 || str_eq(chart_label(form->arena, item->value), label)))
			return item->value;
	if (label.len == 0 || str_eq(label, json_str(column)))
		return column;
	if ((obstacle = label_obstacle(form, column, label)) != NULL) {
		form_warn(form, "The label of \"%.*s\" was ignored: %s.", STR_ARG(json_str(column)),
		    obstacle);
		return column;
	}
	json_put_cstr(made, "expressionType", "SQL");
	json_put(made, "sqlExpression", column);
	json_put_str(made, "label", label);
	return made;
}

const struct json *
ref_dimension(struct form *form, const struct json *ref)
{
	const struct json *own = find_by_label(form, CONTROL_ANY_COLUMN, ref), *column;

	if (ref_is_metric(ref))
		form_fail(form,
		    "A column to group by takes no aggregate, saved_metric or sql_expression.");
	if (!check_ref(form, ref))
		return NULL;
	if (own != NULL) {
		ignore_label(form, ref);
		return own;
	}
	column = ref_column(form, json_get_str(ref, "name"));
	return column != NULL ? label_column(form, column, json_get_str(ref, "label")) : NULL;
}

static struct json *
metric_new(struct form *form, const char *type, const struct json *ref, struct str name)
{
	struct json *metric = json_new_object(form->arena);

	json_put_cstr(metric, "expressionType", type);
	json_put_str(metric, "label", label_of(form->arena, ref, name));
	json_put_bool(metric, "hasCustomLabel",
	    str_is(str_from(type), "SQL") || json_get_str(ref, "label").len > 0);
	return metric;
}

/* Templates are refused: Superset would render them, and run SQL that was not inspected. */
static const struct json *
sql_metric(struct form *form, const struct json *ref, struct str sql)
{
	const struct dialect *dialect = dialect_of(&form->dataset->database);
	struct json *metric = metric_new(form, "SQL", ref, STR_NONE);
	const char *error;

	if (dialect == NULL)
		error = "facetd cannot inspect this database's SQL; use a saved metric";
	else if (template_has_markup(sql))
		error = "it holds a template";
	else
		error = dialect->inspect(form->arena, sql, SQL_AD_HOC, form->dataset);
	if (error == NULL && form->may_hide_rows && dialect->inspect_under_rules != NULL)
		error = dialect->inspect_under_rules(form->arena, sql, form->dataset);
	if (error != NULL) {
		form_fail(form, "The sql_expression of \"%.*s\" was refused: %s.",
		    STR_ARG(json_get_str(ref, "label")), error);
		return NULL;
	}
	json_put_str(metric, "sqlExpression", sql);
	return metric;
}

static const struct json *
aggregate_as_sql(
    struct form *form, const struct json *ref, struct str name, enum aggregate aggregate)
{
	const struct dialect *dialect = dialect_of(&form->dataset->database);
	struct json *metric = metric_new(form, "SQL", ref, name);
	struct buf sql = { .arena = form->arena }, column = { .arena = form->arena };

	if (dialect != NULL && dataset_column(form->dataset, name)->expression.len == 0) {
		dialect->write_identifier(&column, name);
		dialect->write_aggregate(&sql, aggregate, buf_str(&column));
	}
	if (sql.len == 0 || validate_sql(form->arena, form->dataset, buf_str(&sql)) != NULL) {
		form_fail(form, "%.*s of \"%.*s\" needs a saved metric.",
		    STR_ARG(aggregate_of(ref)), STR_ARG(name));
		return NULL;
	}
	json_put_str(metric, "sqlExpression", buf_str(&sql));
	return metric;
}

/*
 * SUM and AVG of a boolean, which SQL lacks, as the count and the rate of true.
 * NULL for anything else.  Some engines round the average of 1.0 to one decimal, not of 1e0.
 */
static const struct json *
truth_metric(struct form *form, const struct json *ref, struct str name)
{
	const struct dialect *dialect = dialect_of(&form->dataset->database);
	const struct column *column = dataset_column(form->dataset, name);
	struct buf quoted = { .arena = form->arena };
	struct str aggregate = aggregate_of(ref);
	const char *exponent = str_is(aggregate, "AVG") ? "e0" : "";
	struct json *metric;

	if (dialect == NULL || column_stored_type(column) != GENERIC_BOOLEAN ||
	    column->expression.len > 0 || template_has_markup(name) ||
	    str_index(aggregate, WORDS("SUM", "AVG")) < 0)
		return NULL;
	dialect->write_identifier(&quoted, name);
	metric = metric_new(form, "SQL", ref, name);
	json_put_printf(metric, "sqlExpression",
	    "%.*s(CASE %.*s WHEN true THEN 1%s WHEN false THEN 0%s END)", STR_ARG(aggregate),
	    STR_ARG(buf_str(&quoted)), exponent, exponent);
	return validate_sql(form->arena, form->dataset, json_get_str(metric, "sqlExpression")) ==
		NULL ?
	    metric :
	    NULL;
}

static const struct json *
column_metric(struct form *form, const struct json *ref, const struct json *column)
{
	struct str aggregate = aggregate_of(ref);
	const struct json *of_truth = truth_metric(form, ref, json_str(column));
	struct json *metric;

	if (of_truth != NULL)
		return of_truth;
	if (str_is(aggregate, "PERCENTILE")) {
		form_fail(
		    form, "PERCENTILE does not say which one; use MEDIAN or a sql_expression.");
		return NULL;
	}
	if (str_index(aggregate, WORDS("COUNT", "COUNT_DISTINCT", "MIN", "MAX")) < 0 &&
	    column_stored_type(dataset_column(form->dataset, json_str(column))) == GENERIC_STRING) {
		form_fail(form,
		    "%.*s needs numbers, but \"%.*s\" holds text; use COUNT, COUNT_DISTINCT, MIN or MAX.",
		    STR_ARG(aggregate), STR_ARG(json_str(column)));
		return NULL;
	}
	for (size_t i = 0; i < nitems(sql_aggregates); i++)
		if (str_is(aggregate, sql_aggregates[i].name))
			return aggregate_as_sql(
			    form, ref, json_str(column), sql_aggregates[i].aggregate);
	metric = metric_new(form, "SIMPLE", ref, json_str(column));
	json_put_str(metric, "aggregate", aggregate);
	json_put(json_put_object(metric, "column"), "column_name", column);
	return metric;
}

const struct json *
ref_metric(struct form *form, const struct json *ref)
{
	struct str name = json_get_str(ref, "name");
	const struct metric *saved;
	const struct json *column;

	if (!check_ref(form, ref))
		return NULL;
	if (json_is_true(json_get(ref, "saved_metric")) && json_given(ref, "aggregate") != NULL) {
		form_fail(
		    form, "A saved metric has its own aggregate; send saved_metric or aggregate.");
		return NULL;
	}
	if (json_given(ref, "sql_expression") != NULL)
		return keep_saved_metric(
		    form, ref, sql_metric(form, ref, json_get_str(ref, "sql_expression")));
	if (ref_saved_metric(form, ref) != NULL) {
		ignore_label(form, ref);
		return ref_saved_metric(form, ref);
	}
	if ((json_is_true(json_get(ref, "saved_metric")) ||
		(!ref_is_metric(ref) && find_column(form->dataset, name) == NULL)) &&
	    (saved = find_metric(form->dataset, name)) != NULL) {
		ignore_label(form, ref);
		return json_string(form->arena, saved->name);
	}
	if (json_is_true(json_get(ref, "saved_metric"))) {
		form_fail(form, "The dataset has no saved metric \"%.*s\"%s.", STR_ARG(name),
		    dataset_suggest(form->arena, form->dataset, DATASET_METRIC, name));
		return NULL;
	}
	column = ref_column(form, name);
	return column != NULL ? keep_saved_metric(form, ref, column_metric(form, ref, column)) :
				NULL;
}
