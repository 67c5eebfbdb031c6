#include <string.h>

#include "engine/clickhouse/dialect.h"
#include "engine/clickhouse/inspect.h"
#include "engine/statement.h"
#include "engine/validate_sql.h"
#include "query/build.h"
#include "sample.h"
#include "support.h"

static bool
passes(const char *text, enum sql_origin origin)
{
	return inspect_clickhouse(test_arena(), str_from(text), origin, NULL) == NULL;
}

Test(clickhouse_dialect, any_sql_stays_in_its_parentheses)
{
	static const struct {
		const char *text;
		bool passes, may_be_valid;
	} rows[] = {
		{ "zone LIKE 'S%' OR bay > 17 -- big ) or S", true, false },
		{ "zone = 'it''s \\');' /* ( */ AND `a``)` = \"b)\"", true, false },
		{ "cold -- )\r\n", true, false },
		{ "cold ? 1 : 0", true, false },
		{ "cold) OR (true", false, false },
		{ "zone = '\\'' ) OR ('' = ''", false, false },
		{ "zone = 'ends in \\'", false, false },
		{ "cold // '\n) OR (true --'", false, false },
		{ "cold # '\n) OR (true --'", false, false },
		{ "cold; DROP TABLE t", false, false },
		{ " -- nothing", false, false },
		{ "cold /* /* */ */", false, true },
		{ "cold /* /*/ ) */", false, true },
		{ "$$'$$) OR ($$'$$", false, true },
		{ "zone = {p1:String}", false, true },
		{ "zone = ‘'’) OR (‘'’", false, true },
		{ "cold #\t)", false, true },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct str text = str_from(rows[i].text);

		cr_expect_eq(passes(rows[i].text, SQL_STORED), rows[i].passes, "%s", rows[i].text);
		cr_expect_eq(passes(rows[i].text, SQL_AD_HOC), rows[i].passes, "%s", rows[i].text);
		cr_expect_eq(inspect_clickhouse_may_misread(test_arena(), text, text),
		    rows[i].may_be_valid, "%s", rows[i].text);
		cr_expect_not(inspect_clickhouse_may_misread(test_arena(), STR("{{ x }}"), text));
	}
}

Test(clickhouse_dialect, ad_hoc_sql_names_no_alias_and_reads_no_table)
{
	static const char *const harmless[] = {
		"zone NOT IN ('a', depot) AND bay IN (-1) AND (bay, cold) IN ((1, true))",
		"CAST(bay AS Nullable(Decimal(4, 1))) > 1.5 OR CAST(bay AS Int8) IS NOT NULL",
		"sumIf(weight, NOT cold) / count(*) + count(DISTINCT zone) + quantile(0.5)(bay)",
		"CASE WHEN end > 1 THEN CASE bay WHEN 1 THEN 2 END ELSE t.end END",
		"day BETWEEN DATE '2024-01-01' AND toStartOfMonth(now()) - INTERVAL 2 DAYS",
		"extract(year FROM day) = 2024 AND arrayExists(x -> x NOT LIKE 'a%', tags)",
		"weight > .5 AND pair.1 = 2",
		"interval > 5 AND tags[1]::String = `select`",
		NULL,
	};
	static const char *const others[] = {
		"('West' AS zone) = zone",
		"CAST('West' zone, 'String') = zone",
		"CAST('West' `zone` AS String) = zone",
		"CAST('West' AS zone, 'String') = zone",
		"CAST('West' AS zone AS String) = zone",
		"CAST(1, 'Int8' AS zone)",
		"CAST(case zone, 'String')",
		"CASE WHEN cold THEN 1 then END",
		"CAST((1 AS bay) AS Int8)",
		"CAST(1. bay, 'Int8')",
		"CAST(.1e1bay, 'Int8')",
		"CAST(.0bay AS Int8)",
		"substring(-.1e+1bay, 1)",
		"CAST(interval zone, 'String')",
		"CAST(INTERVAL '1 day' day, 'Int8')",
		"CASE WHEN CAST(1 end, 'Int8') THEN 1 END",
		"substring('West' when, 1)",
		"zone IN secrets",
		"zone IN ((hr.secrets))",
		"zone NOT IN (2024_secrets)",
		"zone IN (`secrets`)",
		"in(zone, secrets)",
		"notIn(zone, secrets)",
		"zone = (sElEcT max(zone) FROM secrets)",
		"dictGet('secrets', 'pay', 1)",
		"joinGet('secrets', 'pay', 1)",
		"`lower`(zone)",
		"arrayJoin(tags)",
		"cold // )\n",
		"cold # ( \n #! '",
		"cold -- \r) OR (true",
		"\"b\\\")\"",
		"*",
		"t.*",
		"cold, bay",
		"cold SETTINGS readonly = 0",
		NULL,
	};

	for (const char *const *text = harmless; *text != NULL; text++)
		cr_expect(passes(*text, SQL_AD_HOC), "%s", *text);
	for (const char *const *text = others; *text != NULL; text++)
		cr_expect(passes(*text, SQL_STORED) && !passes(*text, SQL_AD_HOC), "%s", *text);
}

Test(clickhouse_dialect, what_reaches_outside_the_database_is_left_to_superset)
{
	static const struct {
		const char *text;
		bool is_native;
	} rows[] = {
		{ "SELECT own(a), url, settings FROM t FINAL ORDER BY a, own(b)", true },
		{ "SELECT a FROM t, numbers(3) ARRAY JOIN arrayEnumerate(b) AS n", true },
		{ "SELECT 'FROM s3(' FROM (SELECT (1), own(2)) UNION ALL SELECT 1, own(2)", true },
		{ "SELECT * FROM /**/ s3 ('x')", false },
		{ "SELECT * FROM t AS limit, `remote`('x')", false },
		{ "SELECT * FROM t JOIN (SELECT 1) u ON by = 1, merge('.*')", false },
		{ "SELECT * FROM t LEFT JOIN db.some_view(a = 1) USING (a)", false },
		{ "a IN (mysql('x'))", false },
		{ "globalIn(a, mysql('x'))", false },
		{ "file('x')", false },
		{ "hostName()", false },
		{ "SELECT * FROM `\\x73ecrets`", false },
		{ "SELECT 1 SETTINGS join_use_nulls = 1", false },
		{ "SELECT 1 INTO OUTFILE 'x'", false },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(
		    inspect_clickhouse_needs_superset(NULL, str_from(rows[i].text), NULL) == NULL,
		    rows[i].is_native, "%s", rows[i].text);
}

Test(clickhouse_dialect, a_statement_is_judged_by_what_it_may_do)
{
	static const struct {
		const char *text;
		enum statement_kind kind;
	} rows[] = {
		{ "(SELECT 'insert into'); # done", STATEMENT_QUERY },
		{ "WITH 1 AS a SELECT a", STATEMENT_QUERY },
		{ "EXPLAIN indexes = 1 SELECT 1", STATEMENT_REPORTS },
		{ "SHOW TABLES", STATEMENT_REPORTS },
		{ "DESCRIBE TABLE db.t", STATEMENT_REPORTS },
		{ "INSERT INTO t (a) VALUES (1)", STATEMENT_WRITES },
		{ "WITH a AS (SELECT 1) INSERT INTO t SELECT * FROM a", STATEMENT_WRITES },
		{ "CREATE TABLE t (a Int8) ENGINE = MergeTree ORDER BY a", STATEMENT_WRITES },
		{ "CREATE TABLE t (a Int8) ENGINE = MySQL('x')", STATEMENT_FORBIDDEN },
		{ "CREATE TABLE t AS s3('x')", STATEMENT_FORBIDDEN },
		{ "CREATE OR REPLACE TABLE t (a Int8)", STATEMENT_FORBIDDEN },
		{ "INSERT INTO TABLE FUNCTION s3('x') VALUES (1)", STATEMENT_FORBIDDEN },
		{ "DESC TABLE s3('x')", STATEMENT_FORBIDDEN },
		{ "SELECT 1 PARALLEL WITH DROP TABLE t", STATEMENT_FORBIDDEN },
		{ "SYSTEM SHUTDOWN", STATEMENT_FORBIDDEN },
		{ "ALTER TABLE t DELETE WHERE 1", STATEMENT_FORBIDDEN },
		{ "SELECT 1; SELECT 2", STATEMENT_INVALID },
		{ "SELECT 1 -- \r FROM s3('x')\n + 1", STATEMENT_INVALID },
		{ ";", STATEMENT_INVALID },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct statement_verdict verdict =
		    dialect_clickhouse.judge_statement(test_arena(), str_from(rows[i].text), false);

		cr_expect_eq(verdict.kind, rows[i].kind, "%s", rows[i].text);
		cr_expect_eq(
		    verdict.reason != NULL, verdict.kind <= STATEMENT_WRITES, "%s", rows[i].text);
	}
}

/* The WHERE clause for one filter on a column of this type, and its parameters; or "". */
static const char *
condition_of(const char *type, const char *filters)
{
	struct dashboard *d = sample_dashboard(sample_select("F", "zone", ""));
	struct datasets *datasets = sample_datasets();
	struct plan plan = { .arena = test_arena(),
		.values.column = STR("zone"),
		.conditions.filters = predicates_import(test_arena(), test_json(filters)) };
	struct column columns[] = { { .name = STR("zone") },
		{ .name = STR("c"),
		    .type = str_from(type),
		    .engine = engine_types_of(STR("clickhousedb")) } };
	struct buf out = { .arena = test_arena() };
	struct str before, condition, after;
	const struct sql *sql;

	sample_dataset(datasets)->read.columns.items = columns;
	sample_dataset(datasets)->read.columns.count = nitems(columns);
	plan.grant = access_filter_values(datasets, d, d->filters);
	if ((sql = query_build(&plan, &dialect_clickhouse, NULL))->error.code != ERROR_NONE)
		return "";
	str_cut(buf_str(&sql->text), "\nWHERE ", &before, &after);
	str_cut(after, "\nGROUP BY", &condition, &after);
	buf_add(&out, condition);
	for (size_t i = 0; i < sql->param_count; i++)
		buf_printf(&out, " with %s", sql->params[i]);
	return arena_cstr(test_arena(), buf_str(&out));
}

Test(clickhouse_dialect, values_keep_their_type_and_every_digit)
{
	static const char *const rows[][4] = {
		{ "String", "==", "'a\\u0027\\\\'", "`c` = {p1:String} with a'\\" },
		{ "String", "==", "'\\u0000\\\\\\u0027'", "`c` = '\\x00\\\\\\''" },
		{ "UInt8", "ILIKE", "'A%'", "lower(toString(`c`)) LIKE {p1:String} with a%" },
		{ "String", "ILIKE", "'É%'", "" },
		{ "UInt64", ">", "'18446744073709551614'", "`c` > 18446744073709551614" },
		{ "Int128", ">", "'-18446744073709551617'",
		    "`c` > {p1:String} with -18446744073709551617" },
		{ "Nullable(Decimal(9, 2))", "IN", "[19.90,2020]",
		    "(`c` IN (toDecimal128('19.9', 1), 2020))" },
		{ "Decimal(9, 2)", ">", "-0.005", "`c` > toDecimal128('-0.005', 3)" },
		{ "Decimal(9, 2)", ">", "1e80", "" },
		{ "Float64", ">", "0.1", "`c` > 0.1" },
		{ "Float64", ">", "'inf'", "" },
		{ "Bool", "IS TRUE", "null", "`c` = TRUE" },
		{ "LowCardinality(Nullable(Date32))", "==", "1709337600000",
		    "`c` = toDate('2024-03-02')" },
		{ "Nullable(DateTime64(3))", "<", "1001",
		    "`c` < toDateTime('1970-01-01 00:00:01')" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *filters = arena_printf(
		    test_arena(), "[{'col':'c','op':'%s','val':%s}]", rows[i][1], rows[i][2]);
		const char *got = condition_of(rows[i][0], filters);

		cr_expect(strcmp(got, rows[i][3]) == 0, "%s gave %s", filters, got);
	}
}

Test(clickhouse_dialect, superset_is_sent_no_value_that_would_escape_its_quote)
{
	static const struct {
		const char *request;
		bool is_sent;
	} rows[] = {
		{ "{'filters':[{'val':['a\\\\b','a\\\\\\\\','it\\u0027s','',5]}]}", true },
		{ "{'metrics':[{'label':'a\\\\b `c`'}]}", true },
		{ "{'metrics':[{'label':'a\\\\'}]}", false },
		{ "{'metrics':[{'label':'a\\\\`, 1 AS bay --'}]}", false },
		{ "{'columns':[{'label':'a\\\\\\u0022, 1 AS bay --'}]}", false },
		{ "{'filters':[{'val':['a','b\\\\']}]}", false },
		{ "{'filters':[{'val':'b\\\\\\n'}]}", false },
		{ "{'filters':[{'val':'\\\\\\u0027) OR (1'}]}", false },
		{ "{'url_params':{'zone':'\\\\\\\\\\\\'}}", false },
	};
	struct dataset *dataset = sample_dataset(sample_datasets());

	for (size_t i = 0; i < nitems(rows); i++) {
		const struct json *request = test_json(rows[i].request);

		dataset->database.uri = STR("clickhousedb+connect://host/db");
		cr_expect_eq(validate_literals(dataset, request) == NULL, rows[i].is_sent, "%s",
		    rows[i].request);
		dataset->database.uri = STR("postgresql://host/db");
		cr_expect_null(validate_literals(dataset, request), "%s", rows[i].request);
	}
}
