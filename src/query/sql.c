#include "base/cache.h"
#include "query/render.h"
#include "superset/store/release.h"

struct sql
sql_inner(struct sql *outer, const struct grant *grant)
{
	return (struct sql){ .arena = outer->arena,
		.dialect = outer->dialect,
		.renderer = outer->renderer,
		.plan = outer->plan,
		.grant = grant,
		.now = outer->now,
		.outer = outer,
		.masks_values = outer->masks_values,
		.text.arena = outer->arena,
		.period.range = outer->period.range };
}

void
sql_fail(struct sql *sql, enum error_code code, const char *format, ...)
{
	if (sql->error.code != ERROR_NONE)
		return;
	sql->error = (struct error){ code, .for_log = FORMAT_ARGS(sql->arena, format) };
}

struct buf
sql_begin_part(struct sql *sql)
{
	struct buf statement = sql->text;

	sql->text = (struct buf){ .arena = sql->arena };
	return statement;
}

struct str
sql_end_part(struct sql *sql, struct buf statement)
{
	struct str part = buf_str(&sql->text);

	sql->text = statement;
	return part;
}

void
sql_begin_conditions(struct sql *sql, const char *keyword)
{
	sql->joiner = keyword;
}

void
sql_begin_condition(struct sql *sql)
{
	buf_putc(&sql->text, '\n');
	buf_puts(&sql->text, sql->joiner);
	buf_putc(&sql->text, ' ');
	sql->joiner = "  AND";
}

static void
inspect(struct sql *sql, struct str text, enum sql_origin origin, const char *what)
{
	const char *error =
	    sql->dialect->inspect(sql->arena, text, origin, grant_dataset(sql->grant));

	if (error != NULL && origin != SQL_AD_HOC)
		sql_refuse(sql, "%s %s", what, error);
	else if (error != NULL ||
	    (error = sql->dialect->needs_superset(
		 sql->arena, text, grant_user(sql->grant)->release)) != NULL)
		sql_leave_to_superset(sql, "%s %s", what, error);
}

/* Whether SQL passes depends on the dataset only if it is ad hoc and may hold a qualified name. */
static void
inspect_once(struct sql *sql, struct str text, enum sql_origin origin, const char *what)
{
	struct buf key = { .arena = sql->arena };
	uintptr_t dialect = (uintptr_t)sql->dialect;
	bool has_passed;

	if (sql->renderer == NULL || (origin != SQL_STORED && str_contains(text, "."))) {
		inspect(sql, text, origin, what);
		return;
	}
	buf_add(&key, (struct str){ (const char *)&dialect, sizeof(dialect) });
	buf_putc(&key, grant_user(sql->grant)->release->forbids_more_functions ? '+' : '-');
	buf_putc(&key, (char)origin);
	buf_add(&key, text);
	has_passed = cache_get(sql->renderer->passed, buf_str(&key), NULL) != NULL;
	cache_count(sql->renderer->passed, has_passed);
	if (has_passed)
		return;
	inspect(sql, text, origin, what);
	if (sql->error.code == ERROR_NONE)
		cache_mark(sql->renderer->passed, buf_str(&key));
}

/* By address, so that no copy or part of stored SQL has its privileges. */
static bool
is_same(struct str a, struct str b)
{
	return a.ptr != NULL && a.ptr == b.ptr && a.len == b.len;
}

static enum sql_origin
origin_of(const struct grant *grant, struct str text)
{
	const struct dataset *dataset = grant_dataset(grant);
	size_t rule_count;
	const struct row_rule *rules = grant_rules(grant, &rule_count);
	bool is_stored = is_same(text, str_trim(dataset->sql, SQL_PADDING));

	for (size_t i = 0; i < rule_count; i++)
		is_stored |= is_same(text, rules[i].clause);
	for (size_t i = 0; i < dataset->read.metrics.count; i++)
		is_stored |= is_same(text, dataset->read.metrics.items[i].expression);
	for (size_t i = 0; i < dataset->read.columns.count; i++)
		is_stored |= is_same(text, dataset->read.columns.items[i].expression);
	return is_stored ? SQL_STORED : SQL_AD_HOC;
}

void
sql_add_fragment(struct sql *sql, struct str written, const char *what)
{
	struct str text = render_fragment(sql, written, what);
	bool was_sound = sql->error.code == ERROR_NONE;
	struct str masked;

	inspect_once(sql, text, origin_of(sql->grant, written), what);
	if (was_sound && sql->error.code == ERROR_DEFINITION && sql->dialect->may_misread != NULL &&
	    render_masked(sql, written, &masked) &&
	    sql->dialect->may_misread(sql->arena, masked, text))
		sql->error.code = ERROR_NEEDS_SUPERSET;
	buf_putc(&sql->text, '(');
	buf_add(&sql->text, text);
	buf_puts(&sql->text, sql_closing(text));
}

const char *
sql_closing(struct str text)
{
	return str_contains(text, "--") || str_contains(text, "#") || str_contains(text, "//") ?
	    "\n)" :
	    ")";
}

struct str
sql_column(struct sql *sql, const struct column *column)
{
	struct buf statement = sql_begin_part(sql);

	if (column->expression.len > 0)
		sql_add_fragment(sql, column->expression,
		    arena_printf(
			sql->arena, "the calculated column \"%.*s\"", STR_ARG(column->name)));
	else
		sql->dialect->write_identifier(&sql->text, column->name);
	return sql_end_part(sql, statement);
}
