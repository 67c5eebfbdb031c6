#include "engine/statement.h"
#include "support.h"

struct row {
	const char *text;
	enum statement_kind kind;
};

static struct statement_verdict
judge(const char *uri, const char *text)
{
	return statement_judge(
	    test_arena(), &(struct database){ .uri = str_from(uri) }, str_from(text));
}

static void
check(const char *uri, const struct row *rows, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct statement_verdict verdict = judge(uri, rows[i].text);

		cr_expect(verdict.kind == rows[i].kind, "%s: %d", rows[i].text, verdict.kind);
		cr_expect((verdict.reason == NULL) == (verdict.kind >= STATEMENT_REPORTS), "%s",
		    rows[i].text);
	}
}

Test(statement, postgres_is_judged_by_its_whole_tree)
{
	static const struct row rows[] = {
		{ "SELECT a, rank() OVER (ORDER BY b), t.lo_price FROM t;", STATEMENT_QUERY },
		{ "WITH x AS (TABLE t) SELECT string_agg(a, ';') FROM x; -- end", STATEMENT_QUERY },
		{ "SELECT 'DROP TABLE t', \"update\", trim(a), jsonb_agg(b) FROM t",
		    STATEMENT_QUERY },
		{ "VALUES (1) UNION SELECT * FROM generate_series(1, 2)", STATEMENT_QUERY },
		{ "SELECT current_setting('TimeZone')", STATEMENT_QUERY },
		{ "SELECT current_setting('app.key')", STATEMENT_WRITES },
		{ "SELECT current_setting('TimeZone' || a) FROM t", STATEMENT_WRITES },
		{ "SELECT current_setting('TimeZone', nextval('s') > 0)", STATEMENT_WRITES },
		{ "SELECT own.current_setting('TimeZone')", STATEMENT_WRITES },
		{ "EXPLAIN ANALYZE SELECT 1", STATEMENT_REPORTS },
		{ "SHOW search_path", STATEMENT_REPORTS },
		{ "SHOW app.jwt_secret", STATEMENT_FORBIDDEN },
		{ "SHOW ALL", STATEMENT_FORBIDDEN },
		{ "SELECT * FROM t, pg_catalog.pg_settings", STATEMENT_FORBIDDEN },
		{ "TABLE pg_user_mappings", STATEMENT_FORBIDDEN },
		{ "INSERT INTO t VALUES (1)", STATEMENT_WRITES },
		{ "CREATE TABLE t AS SELECT 1", STATEMENT_WRITES },
		{ "WITH x AS (DELETE FROM t RETURNING a) SELECT * FROM x", STATEMENT_WRITES },
		{ "SELECT 1 INTO t", STATEMENT_WRITES },
		{ "SELECT 1 INTO t UNION SELECT 2", STATEMENT_WRITES },
		{ "SELECT * FROM (SELECT * FROM t FOR SHARE) x", STATEMENT_WRITES },
		{ "EXPLAIN (ANALYZE) UPDATE t SET a = 1", STATEMENT_WRITES },
		{ "SELECT 1 ORDER BY nextval('s')", STATEMENT_WRITES },
		{ "SELECT * FROM set_config('role', 'x', false)", STATEMENT_WRITES },
		{ "SELECT own.sum(1)", STATEMENT_WRITES },
		{ "SELECT 1 OPERATOR(own.+) 2", STATEMENT_WRITES },
		{ "SELECT ('s'::regclass).nextval", STATEMENT_WRITES },
		{ "SELECT g.pg_cancel_backend FROM generate_series(1, 2) g", STATEMENT_WRITES },
		{ "DROP TABLE t", STATEMENT_FORBIDDEN },
		{ "truncate t", STATEMENT_FORBIDDEN },
		{ "ALTER TABLE t RENAME TO u", STATEMENT_FORBIDDEN },
		{ "DO 'BEGIN END'", STATEMENT_FORBIDDEN },
		{ "CALL p()", STATEMENT_FORBIDDEN },
		{ "COPY t TO STDOUT", STATEMENT_FORBIDDEN },
		{ "SET role x", STATEMENT_FORBIDDEN },
		{ "EXPLAIN ANALYZE EXECUTE p", STATEMENT_FORBIDDEN },
		{ "CREATE SCHEMA s GRANT ALL ON t TO PUBLIC", STATEMENT_FORBIDDEN },
		{ "INSERT INTO t SELECT dblink_exec('x')", STATEMENT_FORBIDDEN },
		{ "SELECT query_to_xml('x', true, true, '')", STATEMENT_FORBIDDEN },
		{ "SELECT 1; SELECT 2", STATEMENT_INVALID },
		{ "SELECT 1 +-- 1; DELETE FROM t\n 2", STATEMENT_INVALID },
		{ "SELECT '\\', 1", STATEMENT_INVALID },
		{ "SELECT '{{ x }}'", STATEMENT_INVALID },
		{ "SELECT U&'a'", STATEMENT_INVALID },
		{ "SELECT 'open", STATEMENT_INVALID },
		{ "; -- nothing", STATEMENT_INVALID },
	};

	check("postgresql://h/d", rows, nitems(rows));
}

Test(statement, trino_is_judged_by_its_first_words)
{
	static const struct row rows[] = {
		{ "/* drop */ (SELECT zip(a, b), ';' FROM t);", STATEMENT_QUERY },
		{ "EXPLAIN (TYPE IO, FORMAT JSON) SELECT 1", STATEMENT_REPORTS },
		{ "SHOW CREATE TABLE t", STATEMENT_REPORTS },
		{ "EXPLAIN ANALYZE VERBOSE DELETE FROM t", STATEMENT_WRITES },
		{ "CREATE TABLE t AS SELECT 1", STATEMENT_WRITES },
		{ "CREATE OR REPLACE TABLE t AS SELECT 1", STATEMENT_FORBIDDEN },
		{ "EXECUTE IMMEDIATE 'SELECT 1'", STATEMENT_FORBIDDEN },
		{ "SELECT * FROM TABLE(c.system.query('x'))", STATEMENT_FORBIDDEN },
		{ "SELECT 1; DROP TABLE t", STATEMENT_INVALID },
		{ "SELECT 1 -- ;\n + 1", STATEMENT_QUERY },
		{ "SELECT 1 +-- ;\n 1", STATEMENT_INVALID },
		{ "SELECT 1 AS GO", STATEMENT_INVALID },
		{ ";", STATEMENT_INVALID },
	};

	check("trino://h/c", rows, nitems(rows));
}

Test(statement, mysql_is_judged_by_every_word)
{
	static const struct row rows[] = {
		{ "/* drop */ (SELECT replace(`a`, 'x', \"into\") FROM t); # end",
		    STATEMENT_QUERY },
		{ "WITH RECURSIVE n (i) AS (SELECT 1) SELECT rank() OVER () FROM n JOIN (SELECT 2) b",
		    STATEMENT_QUERY },
		{ "EXPLAIN FORMAT=JSON SELECT @@sql_mode", STATEMENT_REPORTS },
		{ "SHOW CREATE TABLE t", STATEMENT_REPORTS },
		{ "EXPLAIN ANALYZE REPLACE t SELECT 1", STATEMENT_WRITES },
		{ "WITH a AS (SELECT 1) DELETE FROM t", STATEMENT_WRITES },
		{ "SELECT * FROM t LOCK IN SHARE MODE", STATEMENT_WRITES },
		{ "SELECT 1e0INTO @a", STATEMENT_WRITES },
		{ "SELECT @a := 1", STATEMENT_WRITES },
		{ "SELECT NEXT VALUE FOR s", STATEMENT_WRITES },
		{ "SHOW TABLES WHERE own.lower(1)", STATEMENT_WRITES },
		{ "SELECT purge_all()", STATEMENT_WRITES },
		{ "CREATE TABLE t AS SELECT 1", STATEMENT_WRITES },
		{ "CREATE OR REPLACE TABLE t AS SELECT 1", STATEMENT_FORBIDDEN },
		{ "SELECT 1 INTO OUTFILE 'f'", STATEMENT_FORBIDDEN },
		{ "INSERT INTO t SELECT LOAD_FILE('f')", STATEMENT_FORBIDDEN },
		{ "SET STATEMENT a = 1 FOR SELECT 1", STATEMENT_FORBIDDEN },
		{ "CALL p()", STATEMENT_FORBIDDEN },
		{ "SELECT 1 /*! INTO OUTFILE 'f' */", STATEMENT_INVALID },
		{ "SELECT 1 #'\n, ' -- '\n, ' INTO OUTFILE '", STATEMENT_INVALID },
		{ "SELECT 1; DROP TABLE t", STATEMENT_INVALID },
	};

	check("mysql://h/d", rows, nitems(rows));
	check("mariadb+pymysql://h/d", rows, nitems(rows));
}

Test(statement, other_engines_get_only_what_all_read_alike)
{
	static const struct row rows[] = {
		{ "SELECT year(d), count(*) FROM t WHERE a = 'delete' GROUP BY 1",
		    STATEMENT_QUERY },
		{ "SELECT 1 DELETE FROM t", STATEMENT_WRITES },
		{ "SELECT s.nextval FROM dual", STATEMENT_WRITES },
		{ "SELECT get_lock('a', 1)", STATEMENT_WRITES },
		{ "SELECT 1 SHUTDOWN", STATEMENT_FORBIDDEN },
		{ "SELECT 1 /*! INTO OUTFILE 'f' */", STATEMENT_INVALID },
		{ "SELECT q'!a!'", STATEMENT_INVALID },
		{ "SELECT TOP 1 a FROM t", STATEMENT_INVALID },
	};

	check("mssql://h/d", rows, nitems(rows));
}

Test(statement, nothing_passes_that_superset_might_split)
{
	static const struct row rows[] = {
		{ "-- a; GO\nSELECT 'GO', ';' /* it's; */ AS \"GO\", CARGO, go, a[1]",
		    STATEMENT_QUERY },
		{ "SELECT 1 AS GO, 2", STATEMENT_INVALID },
		{ "SELECT (SELECT x FROM (SELECT 1 AS go) x). GO delete FROM t",
		    STATEMENT_INVALID },
		{ "SELECT 1 /* /* */ ' */ -- ' GO DELETE FROM t\nWHERE true", STATEMENT_INVALID },
		{ "SELECT 1 /* /* */ ' */, '; --'\ndelete FROM t", STATEMENT_INVALID },
		{ "SELECT 1 # length('\n; --')\ndelete FROM t", STATEMENT_INVALID },
		{ "SELECT $a$ $A$; -- $a$\ndelete FROM t", STATEMENT_INVALID },
		{ "SELECT ARRAY ['a]; --']\ndelete FROM t", STATEMENT_INVALID },
		{ "SELECT 1 %sGO delete FROM t", STATEMENT_INVALID },
	};

	check("postgresql://h/d", rows, nitems(rows));
}

Test(statement, a_syntax_error_has_its_place_and_a_statement_loses_its_tail)
{
	struct statement_verdict verdict = judge("postgresql://h/d", "SELECT 'é' FROM FROM t");

	cr_expect_eq(verdict.position, 17);
	cr_expect_str_eq(verdict.reason,
	    "The SQL cannot be parsed at character 17: syntax error at or near \"FROM\".");
	cr_expect(str_is(judge("postgresql://h/d", "SELECT 'a' ; -- b").text, "SELECT 'a'"));
	cr_expect(str_is(judge("trino://h/c", "SELECT 'a' ; -- b").text, "SELECT 'a'"));
}

Test(statement, an_unknown_function_may_be_missing)
{
	cr_expect(strstr(judge("postgresql://h/d", "SELECT ifnull(1, 2)").reason,
		      "ifnull(), which this engine may lack") != NULL);
}

Test(statement, only_what_sql_lab_would_spoil_is_respelled)
{
	static const char *const rows[][2] = {
		{ "SELECT '{{{', '{a}'", "SELECT '{'\n'{'\n'{', '{a}'" },
		{ "TABLE t LIMIT 0;", "SELECT * FROM (TABLE t LIMIT 0) AS q" },
		{ "TABLE t LIMIT 2 OFFSET 1", "TABLE t LIMIT 2 OFFSET 1" },
		{ "SELECT (SELECT 1 LIMIT 0)", "SELECT (SELECT 1 LIMIT 0)" },
		{ "EXPLAIN TABLE t LIMIT 0", "EXPLAIN TABLE t LIMIT 0" },
		{ "SELECT 1 -- {{ x }}\n, 2", "" },
		{ "SELECT 1 AS \"{{\"", "" },
	};
	struct database database = { .uri = STR("postgresql://h/d") };

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect(
		    str_is(
			statement_judge_to_run(test_arena(), &database, str_from(rows[i][0])).text,
			rows[i][1]),
		    "%s", rows[i][0]);
}
