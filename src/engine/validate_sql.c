#include "engine/validate_sql.h"
#include "engine/engine.h"
#include "superset/model/chart.h"

struct checked_sql {
	const struct json *query;
};

/* What an unknown engine may scan differently from the fallback dialect. */
static const char *const unportable[] = { "\\", "`", "#", "$", "[", "--", "/*", "//", "'''",
	"\"\"\"" };

const char *
validate_portable(struct arena *arena, struct str text)
{
	for (size_t i = nitems(unportable); i-- > 0;)
		if (str_contains(text, unportable[i]))
			return arena_printf(arena,
			    "holds %s, which cannot be checked on this engine", unportable[i]);
	return NULL;
}

const char *
validate_sql(struct arena *arena, const struct dataset *dataset, struct str text)
{
	const char *error =
	    dialect_of(&dataset->database) == NULL ? validate_portable(arena, text) : NULL;

	if (template_has_markup(text))
		error = dataset_column(dataset, text) != NULL ?
		    "is a column whose name holds a template; rename that column" :
		    "holds a template";
	if (error == NULL)
		error = dialect_to_inspect(&dataset->database)
			    ->inspect(arena, text, SQL_AD_HOC, dataset);
	return error != NULL ? arena_printf(arena, "An SQL expression %s.", error) : NULL;
}

typedef const char *validate_fn(struct arena *, const struct dataset *, struct str text);

static const char *
validate_text(validate_fn *validate, const struct plan *plan, const struct json *value)
{
	const struct dataset *dataset = grant_dataset(plan->grant);
	struct str text = json_str(value);
	const char *error = text.len > 0 ? validate(plan->arena, dataset, text) : NULL;

	/* Superset renders even the name of a column, where it stands for SQL. */
	return error != NULL &&
		(template_has_markup(text) || dataset_column(dataset, text) == NULL) ?
	    error :
	    NULL;
}

static const char *
validate_tree(validate_fn *validate, const struct plan *plan, const struct json *tree)
{
	const char *error = NULL;

	JSON_FOREACH (member, tree) {
		if (str_index(member->key, WORDS("sqlExpression", "where", "having")) >= 0)
			error = validate_text(validate, plan, member->value);
		if (error != NULL || (error = validate_tree(validate, plan, member->value)) != NULL)
			break;
	}
	return error;
}

static const char *
validate_all(validate_fn *validate, const struct plan *plan, const struct json *query)
{
	static const char *const lists[] = { "columns", "groupby" };
	const char *error = validate_tree(validate, plan, query);

	/* Superset runs an entry of these lists as SQL if it names no column. */
	for (size_t i = 0; i < nitems(lists); i++)
		JSON_FOREACH (item, json_get(query, lists[i]))
			if (error == NULL)
				error = validate_text(validate, plan, item->value);
	return error;
}

const char *
validate_query(struct plan *plan, const struct json *query)
{
	struct checked_sql *checked = ARENA_NEW(plan->arena, struct checked_sql);
	const char *error =
	    plan->table.origin.stored == NULL ? validate_all(validate_sql, plan, query) : NULL;

	checked->query = query;
	plan->table.checked = error == NULL ? checked : NULL;
	return error;
}

const struct json *
checked_sql_query(const struct checked_sql *checked)
{
	return checked->query;
}

bool
validate_may_hide_rows(const struct grant *grant)
{
	size_t rule_count;

	grant_rules(grant, &rule_count);
	return rule_count > 0 || grant_has_rules_within(grant) ||
	    grant_user(grant)->options->hooks == HOOKS_CUSTOM;
}

static const char *
validate_operands(struct arena *arena, const struct dataset *dataset, struct str text)
{
	const char *error =
	    dialect_of(&dataset->database)->inspect_under_rules(arena, text, dataset);

	return error != NULL ? arena_printf(arena, "An SQL expression %s.", error) : NULL;
}

const char *
validate_under_rules(const struct plan *plan)
{
	const struct dialect *dialect = dialect_of(&grant_dataset(plan->grant)->database);
	const struct select_list *select = &plan->table.select;
	bool has_condition = plan->table.origin.has_callers_condition;

	if (has_condition && grant_has_rules_within(plan->grant))
		return VALIDATE_NO_CONDITION;
	if (dialect == NULL || dialect->inspect_under_rules == NULL ||
	    !validate_may_hide_rows(plan->grant))
		return NULL;
	if (has_condition)
		return VALIDATE_NO_CONDITION;
	if (plan->table.origin.stored != NULL)
		return NULL;

	/* The join that limits series tests rows before WHERE does. */
	for (size_t i = 0; select->series.limit > 0 && i < select->series.field_count; i++)
		if (select->fields[select->series.fields[i]].kind == FIELD_SQL)
			return "This query cannot limit series that are written in SQL; use a column.";
	return validate_all(validate_operands, plan, plan->table.checked->query);
}

/* On some servers, such a quote does not end its string. */
static const char *
validate_quotes(struct arena *arena UNUSED, const struct dataset *dataset, struct str text)
{
	const struct dialect *dialect = dialect_of(&dataset->database);

	return dialect != NULL && dialect->may_escape_quotes && str_contains(text, "\\'") ?
	    "An SQL expression holds a backslash before a quote, which cannot be checked on this database." :
	    NULL;
}

const char *
validate_for_superset(const struct plan *plan)
{
	const struct query_origin *origin = &plan->table.origin;
	const char *error =
	    validate_literals(grant_dataset(plan->grant), plan->table.checked->query);
	size_t rule_count;

	if (error != NULL)
		return error;

	/* Superset lets a condition fail on a hidden row, which would reveal that row. */
	grant_rules(plan->grant, &rule_count);
	if (origin->has_callers_condition &&
	    (rule_count > 0 || grant_user(plan->grant)->options->hooks == HOOKS_CUSTOM))
		return VALIDATE_NO_CONDITION;
	if (origin->chart_id != 0 && origin->chart_id == stored_chart_id(origin->stored) &&
	    !origin->has_callers_condition)
		return NULL;
	return validate_all(validate_quotes, plan, plan->table.checked->query);
}

static bool
ends_in_escape(struct str text)
{
	size_t count = 0;

	while (count < text.len && text.ptr[text.len - 1 - count] == '\\')
		count++;
	return count % 2 == 1;
}

/* The value's own quote, or the closing one, which follows it once it is trimmed. */
static bool
escapes_a_quote(struct str text, const char *quote)
{
	struct str part;

	while (str_cut(text, quote, &part, &text))
		if (ends_in_escape(part))
			return true;
	return ends_in_escape(str_trim(part, STR_BLANKS));
}

static bool
holds_escaped_quote(const struct json *tree, bool is_value)
{
	if (json_is(tree, JSON_STRING))
		return is_value && escapes_a_quote(json_str(tree), "'");
	for (const char *const *quote = WORDS("\"", "`"); *quote != NULL; quote++)
		if (str_contains(json_get_str(tree, "label"), "\\") &&
		    escapes_a_quote(json_get_str(tree, "label"), *quote))
			return true;
	JSON_FOREACH (member, tree)
		if (holds_escaped_quote(member->value,
			is_value || str_index(member->key, WORDS("val", "url_params")) >= 0))
			return true;
	return false;
}

const char *
validate_literals(const struct dataset *dataset, const struct json *request)
{
	const struct dialect *dialect = dialect_of(&dataset->database);

	return dialect != NULL && dialect->superset_skips_backslashes &&
		holds_escaped_quote(request, false) ?
	    "A value or a label has a backslash at its end or before a quote, which Superset would turn into SQL on this database." :
	    NULL;
}

/* The engine fails on such a pattern only if a row matches up to its end, even a hidden row. */
const char *
validate_patterns(const struct dataset *dataset, const struct json *query)
{
	const struct dialect *dialect = dialect_of(&dataset->database);

	if (dialect == NULL || !dialect->like_has_escape)
		return NULL;
	JSON_FOREACH (filter, json_get(query, "filters")) {
		struct str op = json_get_str(filter->value, "op");
		const struct json *value = json_get(filter->value, "val");

		if (json_is(value, JSON_ARRAY))
			value = json_at(value, 0);
		if (op.len >= 4 && str_is_nocase(str_slice(op, op.len - 4, op.len), "LIKE") &&
		    ends_in_escape(operand_pattern(value).text))
			return "A LIKE pattern ends in a backslash; write two to match one.";
	}
	return NULL;
}
