#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "query/build.h"
#include "query/rls_rewrite.h"
#include "superset/access/guest.h"

/* A name that is cut at a character's edge falls short of the limit by at most this much. */
#define CUT_SLACK_BYTES 3

/* No engine cuts a name to less. */
#define NAME_START_BYTES 60

#define TEXT_MAX_BYTES ((size_t)8 << 20)

enum likeness {
	DIFFERENT,
	UNSURE,
	SAME,
};

/* A dataset with rules, whose name occurs in the SQL. */
struct rls_table {
	const struct grant *grant;
	const struct dataset *dataset;
	struct str condition; /* once rendered */
	struct table_refs refs; /* of the condition, once a CTE might stand in for one of them */
	bool has_refs;
};

struct text_edit {
	size_t start, end;
	struct str text;
};

struct rls_rewriter {
	struct sql *sql;
	struct str text;
	struct table_refs refs;
	struct rls_table *rls_tables;
	size_t rls_table_count;
	struct text_edit *edits;
	size_t edit_count, added_bytes;
};

/* No engine can spell the plain start of a name in another way, but by an escape or a fold. */
static bool
may_name(const struct rls_rewriter *r, struct str name)
{
	char start[NAME_START_BYTES + 1] = { 0 };

	for (size_t i = 0; i < name.len && i < NAME_START_BYTES; i++) {
		if (!isalnum((unsigned char)name.ptr[i]) && name.ptr[i] != '_')
			break;
		start[i] = name.ptr[i];
	}
	return strcasestr(r->text.ptr, start) != NULL;
}

static void
find_rls_tables(struct rls_rewriter *r)
{
	bool may_hide_names = strcasestr(r->text.ptr, "U&\"") != NULL ||
	    (r->sql->dialect->find_tables == NULL && !str_is_ascii(r->text));
	const struct grant *grant;

	for (size_t at = 0; (grant = grant_next_rls_table(r->sql->grant, &at)) != NULL;)
		if (may_hide_names || may_name(r, grant_dataset(grant)->name))
			*ARENA_PUSH(r->sql->arena, r->rls_tables, r->rls_table_count) =
			    (struct rls_table){ grant, .dataset = grant_dataset(grant) };
}

/* Whether Superset heeds letter case depends on the release, and on how the name is written. */
static enum likeness
compare_names(const struct sql *sql, struct str parsed, struct str stored)
{
	size_t most = sql->dialect->name_max_bytes;

	if (most > 0 && stored.len > most && parsed.len + CUT_SLACK_BYTES >= most)
		stored.len = parsed.len;
	if (str_eq(parsed, stored))
		return SAME;
	return parsed.len == stored.len && str_is_nocase(parsed, arena_cstr(sql->arena, stored)) ?
	    UNSURE :
	    DIFFERENT;
}

/* Without a name, a schema is whichever the server's search path leads to. */
static enum likeness
compare_schemas(const struct sql *sql, struct str parsed, struct str stored)
{
	return (parsed.len > 0) != (stored.len > 0) ? UNSURE : compare_names(sql, parsed, stored);
}

/* Without a name, a catalog is the connection's own, which the URI usually ends in. */
static enum likeness
compare_catalogs(const struct sql *sql, struct str parsed, const struct dataset *dataset)
{
	struct str named = parsed.len > 0 ? parsed : dataset->catalog, address, query;

	if ((parsed.len > 0) == (dataset->catalog.len > 0))
		return compare_names(sql, parsed, dataset->catalog);
	str_cut(dataset->database.uri, "?", &address, &query);
	return str_ends(address, arena_printf(sql->arena, "/%.*s", STR_ARG(named))) ? SAME : UNSURE;
}

/* The whole statement runs in the catalog and schema of the plan's dataset. */
static enum likeness
compare(const struct rls_rewriter *r, const struct table_name *name, const struct dataset *dataset)
{
	const struct dataset *home = grant_dataset(r->sql->plan->grant);
	const struct sql *sql = r->sql;
	enum likeness table = compare_names(sql, name->table, dataset->name), schema, catalog;

	if (table == DIFFERENT)
		return DIFFERENT;
	schema = compare_schemas(
	    sql, name->schema.len > 0 ? name->schema : home->schema, dataset->schema);
	catalog =
	    compare_catalogs(sql, name->catalog.len > 0 ? name->catalog : home->catalog, dataset);
	return MIN(table, MIN(schema, catalog));
}

static void
give_up(const struct rls_rewriter *r, const struct dataset *dataset, const char *why)
{
	sql_leave_to_superset(r->sql,
	    "the dataset's SQL %s, so the row rules of \"%.*s\" cannot be applied to it", why,
	    STR_ARG(dataset->name));
}

static struct str
condition_of(struct sql *sql, struct rls_table *rls_table)
{
	struct sql inner;

	if (rls_table->condition.ptr != NULL)
		return rls_table->condition;
	inner = sql_inner(sql, rls_table->grant);
	inner.is_rls_subquery = true;
	sql_begin_conditions(&inner, "");
	query_build_rules(&inner);
	sql->reads_target |= inner.reads_target;
	if (inner.error.code != ERROR_NONE)
		sql_fail(sql, inner.error.code, "%s", inner.error.for_log);
	return rls_table->condition = buf_str(&inner.text);
}

static const char *
find_tables(const struct sql *sql, struct str text, struct table_refs *refs)
{
	if (sql->dialect->find_tables == NULL)
		return "is in a dialect that facetd cannot parse";
	return sql->dialect->find_tables(sql->arena, text, refs);
}

/* A rule that looks up another table must not be handed the dataset's CTE of that name. */
static bool
is_captured(const struct sql *sql, struct rls_table *rls_table, const struct cte *visible)
{
	const struct table_refs *refs = &rls_table->refs;

	if (visible == NULL)
		return false;
	if (!rls_table->has_refs &&
	    find_tables(sql, str_printf(sql->arena, "SELECT 1 WHERE %s", rls_table->condition.ptr),
		&rls_table->refs) != NULL)
		return true;
	rls_table->has_refs = true;
	for (size_t i = 0; i < refs->table_count; i++)
		if (refs->tables[i].name.schema.len == 0 &&
		    cte_is_visible(visible, refs->tables[i].name.table))
			return true;
	return false;
}

/*
 * Later revisions keep a dataset's own rules off a table of its name, but some
 * of them make an exception of sub-queries.
 */
static bool
stays_outside(const struct rls_rewriter *r, const struct dataset *dataset)
{
	const struct grant *grant = r->sql->grant;

	if (dataset->id != grant_dataset(grant)->id || grant_user(grant)->release->rls_on_own_name)
		return false;
	if (r->refs.has_subquery)
		give_up(r, dataset, "has a sub-query, and reads a table of its own name");
	return true;
}

/* The rules of every dataset that stands for the table; empty if there is none. */
static struct str
conditions_for(struct rls_rewriter *r, const struct table_ref *ref)
{
	struct buf out = { .arena = r->sql->arena };

	for (struct rls_table *g = r->rls_tables; g < r->rls_tables + r->rls_table_count; g++) {
		enum likeness likeness = compare(r, &ref->name, g->dataset);

		if (likeness == UNSURE)
			give_up(r, g->dataset, "names a table that may or may not be the same");
		else if (likeness == SAME && !ref->is_movable)
			give_up(r, g->dataset, "samples the table, or spells it with escapes");
		if (likeness != SAME || stays_outside(r, g->dataset) ||
		    r->sql->error.code != ERROR_NONE)
			continue;
		buf_puts(&out, out.len > 0 ? " AND" : "");
		buf_add(&out, condition_of(r->sql, g));
		if (r->sql->error.code == ERROR_NONE && is_captured(r->sql, g, ref->visible))
			give_up(r, g->dataset, "has a CTE that may hide a table from a rule");
		if (r->added_bytes + out.len > TEXT_MAX_BYTES)
			give_up(r, g->dataset, "would grow too long");
	}
	return buf_str(&out);
}

static void
rewrite_ref(struct rls_rewriter *r, const struct table_ref *ref)
{
	struct str conditions = conditions_for(r, ref);
	struct buf part = { .arena = r->sql->arena };

	if (conditions.len == 0)
		return;
	buf_printf(&part, "%s (SELECT * FROM %.*s WHERE%s) ",
	    ref->start < ref->name_start ? " SELECT * FROM" : "", (int)(ref->end - ref->name_start),
	    r->text.ptr + ref->name_start, conditions.ptr);
	if (!ref->has_alias) {
		buf_puts(&part, "AS ");
		r->sql->dialect->write_identifier(&part, ref->name.table);
		buf_putc(&part, ' ');
	}
	r->added_bytes += part.len;
	*ARENA_PUSH(r->sql->arena, r->edits, r->edit_count) =
	    (struct text_edit){ ref->start, ref->end, buf_str(&part) };
}

/* A sub-query has no schema to be named by. */
static void
shorten_column(struct rls_rewriter *r, const struct qualified_column *column)
{
	for (const struct rls_table *g = r->rls_tables; g < r->rls_tables + r->rls_table_count;
	     g++) {
		if (compare(r, &column->name, g->dataset) != SAME)
			continue;
		if (column->is_ambiguous)
			give_up(r, g->dataset, "tells the table from another by its schema");
		*ARENA_PUSH(r->sql->arena, r->edits, r->edit_count) =
		    (struct text_edit){ column->start, column->table_start, STR(" ") };
		return;
	}
}

static int
by_start(const void *a, const void *b)
{
	size_t left = ((const struct text_edit *)a)->start,
	       right = ((const struct text_edit *)b)->start;

	return (left > right) - (left < right);
}

static void
write_edited(struct rls_rewriter *r, struct buf *out)
{
	size_t done = 0;

	qsort(r->edits, r->edit_count, sizeof(*r->edits), by_start);
	for (size_t i = 0; i < r->edit_count; i++) {
		buf_add(out, str_slice(r->text, done, r->edits[i].start));
		buf_add(out, r->edits[i].text);
		done = r->edits[i].end;
	}
	buf_add(out, str_slice(r->text, done, r->text.len));
}

static bool
may_have_subquery(const struct rls_rewriter *r)
{
	const char *select = strcasestr(r->text.ptr, "SELECT");
	struct table_refs refs;

	if (r->sql->dialect->find_tables != NULL)
		return find_tables(r->sql, r->text, &refs) != NULL || refs.has_subquery;
	return select == NULL || strcasestr(select + 1, "SELECT") != NULL ||
	    strcasestr(r->text.ptr, "TABLE") != NULL;
}

/*
 * Some revisions apply a guest's unscoped rules to every inner table, some only in sub-queries.
 */
static void
check_unscoped_rules(const struct rls_rewriter *r)
{
	const struct user *user = grant_user(r->sql->grant);

	if (!user->release->rls_inside_virtual || !guest_has_unscoped_rule(user->guest))
		return;
	if (user->release->repeats_guest_rules)
		sql_leave_to_superset(
		    r->sql, "the dataset is virtual, and the guest has a rule for every dataset");
	else if (user->release->repeats_guest_rules_in_subqueries && may_have_subquery(r))
		sql_leave_to_superset(r->sql,
		    "the dataset's SQL may have a sub-query, and the guest a rule for every dataset");
}

void
rls_rewrite(struct sql *sql, size_t start)
{
	struct rls_rewriter r = { .sql = sql,
		.text = str_slice(buf_str(&sql->text), start, sql->text.len) };
	struct buf edited = { .arena = sql->arena };
	const char *error;

	if (sql->error.code != ERROR_NONE)
		return;
	check_unscoped_rules(&r);
	find_rls_tables(&r);
	if (r.rls_table_count == 0)
		return;
	if ((error = find_tables(sql, r.text, &r.refs)) != NULL) {
		give_up(&r, r.rls_tables[0].dataset, error);
		return;
	}
	for (size_t i = 0; i < r.refs.table_count && sql->error.code == ERROR_NONE; i++)
		rewrite_ref(&r, &r.refs.tables[i]);
	for (size_t i = 0; i < r.refs.column_count; i++)
		shorten_column(&r, &r.refs.columns[i]);
	if (sql->error.code != ERROR_NONE || r.edit_count == 0)
		return;
	buf_add(&edited, str_slice(buf_str(&sql->text), 0, start));
	write_edited(&r, &edited);
	sql->text = edited;
}
