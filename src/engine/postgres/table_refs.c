#include <pg_query/pg_query.pb-c.h>

#include "engine/postgres/parser.h"
#include "engine/postgres/table_refs.h"

/* Parts of a statement that name a table other than to read it. */
static const char *const writing_keys[] = { "InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt",
	"intoClause", "lockingClause", NULL };

struct table_search {
	struct arena *arena;
	struct tokens tokens;
	struct table_refs *refs;
	const struct cte *aliases; /* every name that the query gives to a source of rows */
	const char *error;
};

static void walk(struct table_search *, const struct json *, const struct cte *);

static const struct cte *
with_name(struct arena *arena, const struct json *name, const struct cte *others)
{
	struct cte *cte = ARENA_NEW(arena, struct cte);

	*cte = (struct cte){ arena_str(arena, json_str(name)), others };
	return cte;
}

/* The index of the token at which a node starts. */
static size_t
token_of(const struct table_search *s, const struct json *node)
{
	size_t low = 0, high = s->tokens.count - 1;
	int64_t location = json_int_or(json_get(node, "location"), 0);

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (s->tokens.items[middle].start < (size_t)location)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* An index before the first wraps around, to one past the last. */
static bool
token_is(const struct table_search *s, size_t index, int kind)
{
	return index < s->tokens.count && s->tokens.items[index].kind == kind;
}

/* U&"..." may be followed by UESCAPE, so such a name can take more tokens than it has parts. */
static bool
is_plain_name(const struct table_search *s, size_t first, size_t last)
{
	for (size_t i = first; i <= last; i++)
		if (i >= s->tokens.count || token_is(s, i, PG_QUERY__TOKEN__UIDENT))
			return false;
	return true;
}

/* [TABLE] NAME [*], [TABLE] ONLY NAME or [TABLE] ONLY (NAME). */
static void
locate_ref(const struct table_search *s, struct table_ref *ref, size_t first)
{
	size_t dots = (ref->name.schema.len > 0) + (ref->name.catalog.len > 0);
	size_t last = first + 2 * dots;

	if (!(ref->is_movable &= is_plain_name(s, first, last)))
		return;
	if (token_is(s, first - 1, PG_QUERY__TOKEN__ASCII_40) &&
	    token_is(s, first - 2, PG_QUERY__TOKEN__ONLY)) {
		first -= 2;
		last++;
	} else if (token_is(s, first - 1, PG_QUERY__TOKEN__ONLY)) {
		first--;
	} else if (token_is(s, last + 1, PG_QUERY__TOKEN__ASCII_42)) {
		last++;
	}
	ref->name_start = s->tokens.items[first].start;
	ref->end = s->tokens.items[last].end;
	ref->start = s->tokens.items[first - token_is(s, first - 1, PG_QUERY__TOKEN__TABLE)].start;
}

static struct str
copy_member(const struct table_search *s, const struct json *node, const char *key)
{
	return arena_str(s->arena, json_get_str(node, key));
}

static void
add_ref(struct table_search *s, const struct json *node, const struct cte *visible, bool is_movable)
{
	struct table_ref ref = {
		.name = { copy_member(s, node, "catalogname"), copy_member(s, node, "schemaname"),
		    copy_member(s, node, "relname") },
		.visible = visible,
		.has_alias = json_get(node, "alias") != NULL,
		.is_movable = is_movable,
	};

	walk(s, node, visible);
	if (ref.name.schema.len == 0 && cte_is_visible(visible, ref.name.table))
		return;
	locate_ref(s, &ref, token_of(s, node));
	*ARENA_PUSH(s->arena, s->refs->tables, s->refs->table_count) = ref;
}

static struct str
copy_name(const struct table_search *s, const struct json *names, size_t index)
{
	return arena_str(s->arena, parser_name_at(names, index));
}

/* [CATALOG.]SCHEMA.TABLE.COLUMN */
static void
add_column(struct table_search *s, const struct json *node)
{
	const struct json *fields = json_get(node, "fields");
	size_t count = json_count(fields), first, table;

	if (count < 3)
		return;
	first = token_of(s, node);
	table = first + 2 * (count - 2);
	*ARENA_PUSH(s->arena, s->refs->columns, s->refs->column_count) = (struct qualified_column){
		.name = { count > 3 ? copy_name(s, fields, count - 4) : STR_NONE,
		    copy_name(s, fields, count - 3), copy_name(s, fields, count - 2) },
		.start = s->tokens.items[first].start,
		.table_start = s->tokens.items[table].start,
		.is_ambiguous = !is_plain_name(s, first, table),
	};
}

/* Each sees those before it; under RECURSIVE, all.  Returns what the query itself sees. */
static const struct cte *
walk_ctes(struct table_search *s, const struct json *clause, const struct cte *outer)
{
	const struct json *list = json_get(clause, "ctes");
	const struct cte *all = outer, *earlier = outer;

	JSON_FOREACH (item, list)
		all = with_name(
		    s->arena, json_get(json_get(item->value, "CommonTableExpr"), "ctename"), all);
	JSON_FOREACH (item, list) {
		walk(s, item->value, json_is_true(json_get(clause, "recursive")) ? all : earlier);
		earlier = with_name(s->arena,
		    json_get(json_get(item->value, "CommonTableExpr"), "ctename"), earlier);
	}
	return all;
}

/* Every member of every node is visited, so that no kind of clause can hide a table. */
static void
walk(struct table_search *s, const struct json *node, const struct cte *visible)
{
	const struct json *with = json_get(node, "withClause");

	if (with != NULL)
		visible = walk_ctes(s, with, visible);
	JSON_FOREACH (member, node) {
		const struct json *value = member->value;

		s->refs->has_subquery |=
		    str_is(member->key, "SubLink") || str_is(member->key, "lateral");
		if (str_index(member->key, writing_keys) >= 0) {
			s->error = "writes or locks";
		} else if (str_is(member->key, "aliasname") || str_is(member->key, "ctename")) {
			s->aliases = with_name(s->arena, value, s->aliases);
		} else if (str_is(member->key, "ColumnRef")) {
			add_column(s, value);
		} else if (str_is(member->key, "RangeVar")) {
			add_ref(s, value, visible, true);
		} else if (str_is(member->key, "relation")) { /* under TABLESAMPLE */
			add_ref(s, json_get(value, "RangeVar"), visible, false);
		} else if (value != with) {
			walk(s, value, visible);
		}
	}
}

static void
visit(const struct json *statement, void *arg)
{
	struct table_search *s = arg;

	if (json_get(statement, "SelectStmt") == NULL)
		s->error = statement == NULL ? "is nested too deeply" : "is not a query";
	else
		walk(s, statement, NULL);
}

static bool
has_namesake(const struct table_search *s, struct str table)
{
	const struct table_ref *first = NULL;

	for (size_t i = 0; i < s->refs->table_count; i++) {
		const struct table_ref *ref = &s->refs->tables[i];

		if (ref->has_alias || !str_eq(ref->name.table, table))
			continue;
		if (first != NULL && !str_eq(ref->name.schema, first->name.schema))
			return true;
		first = ref;
	}
	return cte_is_visible(s->aliases, table);
}

const char *
postgres_find_tables(struct arena *arena, struct str text, struct table_refs *refs)
{
	struct table_search s = { .arena = arena, .refs = refs };

	*refs = (struct table_refs){ 0 };
	if (parser_scan(arena, text, &s.tokens) && s.tokens.count > PARSER_TOKENS_MAX)
		return "is too long";
	if (s.tokens.count == 0 || !parser_visit(text.ptr, visit, &s))
		return "is not a query that facetd can parse";
	for (size_t i = 0; i < refs->column_count; i++)
		refs->columns[i].is_ambiguous |= has_namesake(&s, refs->columns[i].name.table);
	return s.error;
}
