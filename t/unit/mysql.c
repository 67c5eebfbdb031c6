#include <string.h>

#include "engine/mysql/dialect.h"
#include "engine/statement.h"
#include "query/build.h"
#include "sample.h"
#include "superset/store/release.h"
#include "support.h"

enum outcome {
	REFUSED,
	MISREAD, /* and so left to Superset */
	FOR_SUPERSET,
	STORED_ONLY,
	PASSES,
};

static enum outcome
outcome_of(const char *sql)
{
	const struct dialect *d = &dialect_mysql;
	struct arena *arena = test_arena();
	struct str text = str_from(sql);
	bool is_ad_hoc = d->inspect(arena, text, SQL_AD_HOC, NULL) == NULL;

	if (d->inspect(arena, text, SQL_STORED, NULL) != NULL) {
		cr_expect_not(is_ad_hoc, "%s", sql);
		return d->may_misread(arena, text, text) ? MISREAD : REFUSED;
	}
	if (d->needs_superset(arena, text, sample_user()->release) != NULL) {
		cr_expect(!is_ad_hoc || str_contains(text, "/*+"), "%s", sql);
		return FOR_SUPERSET;
	}
	return is_ad_hoc ? PASSES : STORED_ONLY;
}

Test(mysql, only_what_every_server_reads_alike_passes)
{
	static const struct {
		const char *text;
		enum outcome outcome;
	} rows[] = {
		{ "zone LIKE 'S%' OR bay > 1.5e-3 -- big ) or S", PASSES },
		{ "zone = \"it's );\" /* ( */ AND `a``)` = 'a\\\\b''' # (\r\n", PASSES },
		{ "CAST(t.2024_bay AS DECIMAL(4, 1)) DIV (2) > .5 AND größe->>'$.a'", PASSES },
		{ "DATE_SUB(day, INTERVAL (1 + 1) DAY) < NOW() AND `select` IN (1, 2)", PASSES },
		{ "zone = 'ends in \\\\'", STORED_ONLY },
		{ "cold #) OR (true", STORED_ONLY },
		{ "cold +-- '\n1", STORED_ONLY },
		{ "zone IN (sElEcT zone FROM secrets)", STORED_ONLY },
		{ "zone IN (TABLE secrets)", STORED_ONLY },
		{ "1e0select", STORED_ONLY },
		{ "sleep /* */ (1)", STORED_ONLY },
		{ "own.lower(zone) = 'a'", STORED_ONLY },
		{ "`lower`(zone) = 'a'", STORED_ONLY },
		{ "cold, bay", STORED_ONLY },
		{ "@n := bay", FOR_SUPERSET },
		{ "zone = @@hostname", FOR_SUPERSET },
		{ "NEXT VALUE FOR s", FOR_SUPERSET },
		{ "get_lock('a', 1)", FOR_SUPERSET },
		{ "`VERSION` () > ''", FOR_SUPERSET },
		{ "SELECT 1.5INTO OUTFILE 'f'", FOR_SUPERSET },
		{ "SELECT * FROM t FOR UPDATE", FOR_SUPERSET },
		{ "SELECT /*+ MAX_EXECUTION_TIME(0) */ 1", FOR_SUPERSET },
		{ "zone = 'it\\'s'", MISREAD },
		{ "zone = \"\\\") OR (\"\" = \"\"", MISREAD },
		{ "cold /*! ) OR (true */", MISREAD },
		{ "cold /*M!100000 ) OR (true */", MISREAD },
		{ "cold /* /* */", MISREAD },
		{ "SELECT /*+ QB_NAME(`*/ 1", MISREAD },
		{ "bay --1) OR (true", MISREAD },
		{ "cold -- \r) OR (true", MISREAD },
		{ "bay 1.e-- 1) OR (true", MISREAD },
		{ "sleep 1.e(1)", MISREAD },
		{ "[']) OR ([']", MISREAD },
		{ "$$'$$) OR ($$'$$", MISREAD },
		{ "{fn now()}", MISREAD },
		{ "cold) OR (true", REFUSED },
		{ "`a\\`) OR (`b`", REFUSED },
		{ "cold # \n) OR (true", REFUSED },
		{ "(cold", REFUSED },
		{ "'open", REFUSED },
		{ "cold /*/", REFUSED },
		{ "cold; DELETE FROM t", REFUSED },
		{ " # nothing", REFUSED },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(outcome_of(rows[i].text), rows[i].outcome, "%s", rows[i].text);
}

Test(mysql, a_template_goes_to_superset_unless_a_callers_text_left_its_string)
{
	static const struct {
		const char *masked, *rendered;
		bool goes;
	} rows[] = {
		{ "a = 'it\\'s' AND b = 'OxHara xax'", "a = 'it\\'s' AND b = 'O''Hara (a)'", true },
		{ "a --1\nOR b = 'Cxx'", "a --1\nOR b = 'C\\\\#'", true },
		{ "{fn now()} > 'xa'", "{fn now()} > '\"a'", true },
		{ "b = 'x'", "b = '\\'", false },
		{ "b = 'xx OR xxx'", "b = '') OR ([''", false },
		{ "$a = 'xx OR xx'", "$a = '') OR (''", false },
		{ "$a = 'xxx OR x1 -x '", "$a = '\\') OR (1 -- '", false },
		{ "$a = 1x OR x1", "$a = 1) OR (1", false },
		{ "a /*! = 'xx OR xx' */", "a /*! = '') OR ('' */", false },
		{ "$a = 'x'", "$a = 'x') OR (1", false },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(dialect_mysql.may_misread(test_arena(), str_from(rows[i].masked),
				 str_from(rows[i].rendered)),
		    rows[i].goes, "%s", rows[i].rendered);
}

Test(mysql, a_list_of_columns_is_not_a_call)
{
	static const struct {
		const char *text;
		enum statement_kind kind;
	} rows[] = {
		{ "WITH a(x) AS (SELECT 1), b (y, `z`) AS (SELECT 2, 3) TABLE b", STATEMENT_QUERY },
		{ "SELECT * FROM (SELECT 1, 2) t(x, y) JOIN (SELECT 3) `u` (z)", STATEMENT_QUERY },
		{ "SELECT 1, f(x) AS y FROM t", STATEMENT_WRITES },
		{ "SELECT (1), f(x), 2 AS y FROM t", STATEMENT_WRITES },
		{ "SELECT (1) + f(x) FROM t", STATEMENT_WRITES },
		{ "WITH a AS (SELECT 1), b(y) AS (SELECT f(1)) TABLE b", STATEMENT_WRITES },
		{ "SELECT * FROM (SELECT 1) t(f(x))", STATEMENT_WRITES },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(
		    dialect_mysql.judge_statement(test_arena(), str_from(rows[i].text), false).kind,
		    rows[i].kind, "%s", rows[i].text);
}

Test(mysql, later_releases_judge_more_functions)
{
	cr_expect_not_null(dialect_mysql.needs_superset(test_arena(), STR("owner = CURRENT_USER()"),
	    &(struct release){ .forbids_more_functions = true }));
}

/* A list of the column "c", which has this type. */
static const char *
list_sql(const char *type, struct plan plan, const char *rule)
{
	struct dashboard *d = sample_dashboard(sample_select("F", "c", ""));
	struct datasets *datasets = sample_datasets();
	struct column column = {
		.name = STR("c"), .type = str_from(type), .engine = engine_types_of(STR("mysql"))
	};
	struct row_rule rules[] = { { .clause = str_from(rule) } };
	const struct sql *sql;

	sample_dataset(datasets)->read.columns.items = &column;
	sample_dataset(datasets)->read.columns.count = 1;
	sample_set_rules(datasets, rules, rule != NULL);
	plan.arena = test_arena();
	plan.values.column = column.name;
	plan.grant = access_filter_values(datasets, d, d->filters);
	sql = query_build(&plan, &dialect_mysql, NULL);
	return sql->error.code == ERROR_NONE ? sql->text.data : "refused";
}

static void
expect_part(const char *sql, const char *part)
{
	cr_expect(strstr(sql, part) != NULL, "%s lacks %s", sql, part);
}

Test(mysql, values_are_literals_as_superset_writes_them)
{
	static const char *const rows[][4] = {
		{ "VARCHAR(9)", "==", "'\\\\\\u0027\\u0000\\u0022'", "`c` = '\\\\''\\0\"'\n" },
		{ "VARCHAR(9)", "ILIKE", "'A\\\\%'", "lower(`c`) LIKE lower('A\\\\%')\n" },
		{ "INTEGER", "LIKE", "'1%'", "CAST(`c` AS CHAR) LIKE '1%'\n" },
		{ "BIGINT UNSIGNED", "==", "'18446744073709551614'", "(18446744073709551614," },
		{ "DECIMAL(9, 2)", ">", "-19.90", "`c` > -19.9\n" },
		{ "DECIMAL(40)", ">", "'1234567890123456789012345'", "refused" },
		{ "DOUBLE", ">", "1e22", "`c` > 1e22\n" },
		{ "DOUBLE", ">", "'inf'", "refused" },
		{ "BOOLEAN", "IN", "[1,'no']", "(`c` IN (true, false))\n" },
		{ "DATE", "==", "1709337600000", "`c` = STR_TO_DATE('2024-03-02', '%Y-%m-%d')\n" },
		{ "DATETIME", "<", "0",
		    "`c` < STR_TO_DATE('1970-01-01 00:00:00.000000', '%Y-%m-%d %H:%i:%s.%f')\n" },
		{ "TIMESTAMP", "<", "1", "('1970-01-01 00:00:00.001000'," },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const struct json *filters = test_json(arena_printf(
		    test_arena(), "[{'col':'c','op':'%s','val':%s}]", rows[i][1], rows[i][2]));
		struct plan plan = { .conditions.filters =
					 predicates_import(test_arena(), filters) };

		expect_part(list_sql(rows[i][0], plan, NULL), rows[i][3]);
	}
}

Test(mysql, a_number_is_not_compared_with_text_as_a_number)
{
	expect_part(list_sql("TEXT", (struct plan){ .values.in_values = test_json("[0]") }, NULL),
	    "(`c` IN ('0'))");
}

Test(mysql, a_rules_comment_ends_before_its_parenthesis)
{
	cr_expect_str_eq(list_sql("TEXT", (struct plan){ .offset = 4, .limit = 2 }, "c > '' #all"),
	    "SELECT `c`\nFROM `public`.`stock`\nWHERE (c > '' #all\n)\nGROUP BY 1\nORDER BY 1 ASC\n"
	    "LIMIT 2 OFFSET 4");
}

Test(mysql, a_search_tests_the_spelling_that_the_list_shows)
{
	expect_part(list_sql("TEXT", (struct plan){ .values.search = STR("E_") }, NULL),
	    "WHERE lower(`c`) LIKE lower('%E\\\\_%')\nGROUP BY 1\nHAVING"
	    " instr(lower(CONVERT(min(`c`) USING utf8mb4) COLLATE utf8mb4_bin), 'e_') > 0\n");
}
