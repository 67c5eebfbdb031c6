#include <string.h>

#include "query/build.h"
#include "query/period.h"
#include "query/render.h"
#include "superset/store/release.h"

/* How deeply dataset() and metric() may nest, and how often one query may call them. */
#define DEPTH_MAX 4
#define EXPANSIONS_MAX 32

static const struct json *
time_or_null(struct arena *arena, bool present, int64_t time)
{
	return present ? json_string(arena, time_iso(arena, time)) : NULL;
}

static void
put_user(struct json *out, const struct user *user, const struct row_rule *rules, size_t count)
{
	struct json *clauses = json_put_array(out, "rls_rules");

	json_put(out, "id", user->id.len > 0 ? json_number(json_arena(out), user->id) : NULL);
	json_put_str(out, "username", user->username);
	json_put_str(out, "email", user->email);
	json_put(out, "roles", json_read(json_arena(out), user->role_names, NULL));
	for (size_t i = 0; i < count; i++)
		json_push_str(clauses, rules[i].clause);
}

/* A single "-" or "/" stays, since a template may parse a date. */
static struct str
masked_text(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };

	for (size_t i = 0; i < text.len; i++) {
		char c = text.ptr[i];

		if (strchr("'\"`\\()[]{};#$*\r\n", c) != NULL ||
		    (i > 0 && text.ptr[i - 1] == c && strchr("-/", c) != NULL))
			c = 'x';
		buf_putc(&out, c);
	}
	return text.len > 0 ? buf_str(&out) : text;
}

static const struct json *
masked_value(struct arena *arena, const struct json *value)
{
	bool is_array = json_is(value, JSON_ARRAY);
	struct json *copy;

	if (json_is(value, JSON_STRING))
		return json_string(arena, masked_text(arena, json_str(value)));
	if (!is_array && !json_is(value, JSON_OBJECT))
		return value;
	copy = is_array ? json_new_array(arena) : json_new_object(arena);
	JSON_FOREACH (member, value) {
		if (is_array)
			json_push(copy, masked_value(arena, member->value));
		else
			json_set(copy, member->key, masked_value(arena, member->value));
	}
	return copy;
}

static const struct json *
filters_shown(const struct sql *sql, struct predicates predicates)
{
	const struct json *filters = predicates_export(sql->arena, predicates);
	struct json *shown;

	if (!sql->masks_values)
		return filters;
	shown = json_new_array(sql->arena);
	JSON_FOREACH (filter, filters) {
		struct json *copy = json_copy(sql->arena, filter->value);

		if (json_get(copy, "val") != NULL)
			json_put(copy, "val", masked_value(sql->arena, json_get(copy, "val")));
		json_push(shown, copy);
	}
	return shown;
}

static const struct json *
url_params_shown(const struct sql *sql)
{
	const struct json *params = sql->plan->conditions.url_params;

	if (params == NULL)
		return json_new_object(sql->arena);
	return sql->masks_values ? masked_value(sql->arena, params) : params;
}

/* A dataset's template parameters may override any of the others. */
static void
put_variables(struct json *out, struct sql *sql)
{
	const struct dataset *dataset = grant_dataset(sql->grant);
	const struct query_period *period = &sql->period;
	size_t offset = sql->plan->kind == PLAN_TABLE ? sql->plan->offset : 0;
	struct str params_text = str_trim(dataset->template_params, STR_BLANKS);
	const struct json *params = json_read(sql->arena, params_text, NULL);
	struct json *names = json_put_array(out, "table_columns");
	bool inner = sql->outer != NULL;

	for (size_t i = 0; i < dataset->read.columns.count; i++)
		json_push_str(names, dataset->read.columns.items[i].name);
	json_put(out, "columns", sql->columns);
	json_put(out, "metrics", sql->metrics);
	json_put(out, "groupby", NULL);
	json_put(out, "filter", filters_shown(sql, sql->filters));
	json_put(out, "from_dttm",
	    time_or_null(sql->arena, period->range.has_start, period->range.start));
	json_put(
	    out, "to_dttm", time_or_null(sql->arena, period->range.has_end, period->range.end));
	json_put_str(out, "time_column", period->column != NULL ? period->column->name : STR_NONE);
	json_put_str(out, "time_grain", inner ? STR_NONE : sql->plan->conditions.time_grain);
	json_put(
	    out, "row_limit", inner ? NULL : json_int(sql->arena, (int64_t)sql->plan->row_cap));
	json_put(out, "row_offset", inner ? NULL : json_int(sql->arena, (int64_t)offset));

	if (params_text.len > 0 && !json_is(params, JSON_OBJECT))
		sql_leave_to_superset(sql,
		    "the template parameters of \"%.*s\" are not a JSON object",
		    STR_ARG(dataset->name));
	else
		JSON_FOREACH (param, params)
			json_set(out, param->key, param->value);
}

static void
put_release(struct json *out, const struct release *release)
{
	json_put_bool(out, "get_time_filter", release->has_time_macro);
	json_put_bool(out, "current_user_roles", release->has_role_macros);
	json_put_bool(out, "current_user_rls_rules", release->has_role_macros);
	json_put_bool(out, "to_datetime", release->has_more_filters);
	json_put_bool(out, "default_to_none", release->has_more_filters);
	json_put_bool(out, "escaped_val", release->escapes_filter_values);
	json_put(out, "null_filters",
	    release->lists_null_filters != FEATURE_UNSTATED ?
		json_boolean(release->lists_null_filters == FEATURE_ON) :
		NULL);
}

static void
put_literals(struct json *out, const struct dialect *dialect)
{
	json_put_cstr(out, "doubled", dialect->doubled_in_strings);
	json_put_cstr(out, "date", dialect->date_literal);
	json_put_cstr(out, "timestamp", dialect->timestamp_literal);
}

/* JINJA_CONTEXT_ADDONS wins over a variable of the same name, and only Superset has its value. */
static void
put_addons(struct json *context, struct json *variables, const char *const *names)
{
	struct json *addons = json_put_array(context, "addons");

	for (; names != NULL && *names != NULL; names++) {
		json_remove(variables, *names);
		json_push_cstr(addons, *names);
	}
}

/* The macros read the request itself, so an inner dataset sees the outer query's filters. */
static const struct json *
context_of(struct sql *sql)
{
	const struct plan *plan = sql->plan;
	const struct dataset *dataset = grant_dataset(sql->grant);
	struct json *context = json_new_object(sql->arena),
		    *types = json_put_object(context, "column_types"), *variables;
	size_t rule_count;
	const struct row_rule *rules = grant_rules(sql->grant, &rule_count);

	PREDICATES_FOREACH (filter, plan->conditions.filters) {
		const struct column *column = dataset_column(dataset, filter->column);

		if (column != NULL)
			json_put_str(types, column->name.ptr, column_type_unwrapped(column->type));
	}
	variables = json_put_object(context, "variables");

	/* Superset gives only the macros to the rules of tables inside a virtual dataset. */
	if (!sql->is_rls_subquery)
		put_variables(variables, sql);
	put_addons(context, variables, grant_user(sql->grant)->options->jinja_context_addons);
	put_user(json_put_object(context, "user"), grant_user(sql->grant), rules, rule_count);
	put_release(json_put_object(context, "release"), grant_user(sql->grant)->release);
	json_put(context, "url_params", url_params_shown(sql));
	json_put(context, "filters", filters_shown(sql, plan->conditions.filters));
	json_put_str(context, "time_range", plan->conditions.time_range);
	put_literals(json_put_object(context, "literals"), sql->dialect);
	return context;
}

const struct json *
render_bare_context(struct arena *arena, const struct user *user, const struct dialect *dialect,
    const struct json *variables)
{
	struct json *context = json_literal(
	    arena, "{\"column_types\":{},\"url_params\":{},\"filters\":[],\"time_range\":null}");
	struct json *own = json_copy(arena, variables);

	json_put(context, "variables", own);
	put_addons(context, own, user->options->jinja_context_addons);
	put_user(json_put_object(context, "user"), user, NULL, 0);
	put_release(json_put_object(context, "release"), user->release);
	if (dialect != NULL)
		put_literals(json_put_object(context, "literals"), dialect);
	return context;
}

static const struct json *
resolve_time_range(struct sql *sql, const struct json *question, const char **error)
{
	struct time_range range;

	*error = period_read(sql, json_get_str(question, "text"), &range);
	sql->macro_error = range.lacks_clock ? ERROR_NO_CLOCK : ERROR_NONE;
	if (*error != NULL)
		return NULL;
	return JSON_ARRAY_OF(sql->arena, time_or_null(sql->arena, range.has_start, range.start),
	    time_or_null(sql->arena, range.has_end, range.end));
}

/* A statement on the dataset that a macro names, under that dataset's own row rules. */
static const char *
begin_inner(struct sql *sql, const struct json *id, bool is_metric, struct sql *inner)
{
	const struct grant *grant;
	struct sql *top = sql;
	int64_t number = grant_dataset(sql->grant)->id;
	size_t depth = 0;

	for (; top->outer != NULL; top = top->outer)
		depth++;
	if (depth >= DEPTH_MAX || ++top->expansions > EXPANSIONS_MAX)
		return "dataset() and metric() nest too deeply, or are called too often";
	if (!json_is_nothing(id) && !json_to_int_or_text(id, &number))
		return "a macro's dataset ID is not a number";
	grant = access_grant_inner(sql->arena, sql->grant, number, is_metric);
	if (grant == NULL)
		return "a macro names a dataset that is missing, that the user has no permission on,"
		       " or whose ID is not written in the dataset's templates or their parameters";
	*inner = sql_inner(sql, grant);
	return NULL;
}

static struct str
expand_metric(struct sql *inner, struct str name)
{
	const struct metric *metric = dataset_metric(grant_dataset(inner->grant), name);

	if (metric != NULL)
		return render_fragment(inner, metric->expression, "a metric");
	sql_refuse(inner, "the dataset has no metric \"%.*s\"", STR_ARG(name));
	return STR_NONE;
}

static const struct json *
resolve(void *arg, const struct json *question, const char **error)
{
	const struct json *macro = json_get(question, "macro");
	bool is_metric = json_is_text(macro, "metric");
	struct sql *sql = arg, inner;
	struct str text;

	if (json_is_text(macro, "time_range"))
		return resolve_time_range(sql, question, error);
	if ((*error = begin_inner(sql, json_get(question, "id"), is_metric, &inner)) != NULL)
		return NULL;
	if (is_metric)
		text = expand_metric(&inner, json_get_str(question, "name"));
	else
		text = query_build_inner(&inner, json_get(question, "columns"),
		    json_is_true(json_get(question, "include_metrics")));
	sql->reads_target |= inner.reads_target;
	sql->macro_error = inner.error.code;
	return (*error = inner.error.for_log) == NULL ? json_string(sql->arena, text) : NULL;
}

struct str
render_fragment(struct sql *sql, struct str text, const char *what)
{
	enum feature flag = grant_user(sql->grant)->options->features.templates;
	struct template_job job = { .text = text,
		.user = grant_user(sql->grant)->key,
		.is_guest = grant_user(sql->grant)->guest != NULL,
		.resolve = resolve,
		.arg = sql };
	struct rendering rendering;

	if (flag == FEATURE_OFF || !template_has_markup(text))
		return text;
	if (flag == FEATURE_UNSTATED)
		sql_leave_to_superset(sql,
		    "%s may be a Jinja template, and ENABLE_TEMPLATE_PROCESSING is not known to be"
		    " on or off; see `facetd check`",
		    what);
	if (sql->outer == NULL && sql->plan->kind == PLAN_VALUES &&
	    sql->plan->values.screen.count > 0 && str_contains(text, "columns"))
		sql_refuse(sql, "%s may read which column is listed", what);

	/* The context lists the columns that were read, which must be all if the list is used. */
	if (str_contains(text, "table_columns"))
		dataset_columns(grant_dataset(sql->grant));
	if (sql->context == NULL)
		sql->context = context_of(sql);
	if (sql->error.code != ERROR_NONE)
		return text;

	job.context = sql->context;
	rendering =
	    template_render(sql->renderer->templates, sql->renderer->task, sql->arena, &job);
	if (rendering.error.code != ERROR_NONE) {
		sql_fail(sql,
		    sql->macro_error != ERROR_NONE ? sql->macro_error : rendering.error.code,
		    "%s cannot be rendered: %s", what, rendering.error.for_log);
		return text;
	}
	sql->reads_target |= sql->plan->kind == PLAN_VALUES &&
	    json_lists(rendering.read_columns, sql->plan->values.column);
	if (sql->removed_columns == NULL)
		sql->removed_columns = json_new_array(sql->arena);
	json_append(sql->removed_columns, rendering.removed_columns);
	return rendering.text;
}

bool
render_masked(const struct sql *sql, struct str text, struct str *masked)
{
	struct sql trial = *sql;

	trial.masks_values = true;
	trial.error = (struct error){ .code = ERROR_NONE };
	trial.context = trial.removed_columns = NULL;
	trial.expansions = 0;
	*masked = render_fragment(&trial, text, "a template");
	return trial.error.code == ERROR_NONE;
}
