#include <string.h>

#include "engine/engine.h"
#include "engine/postgres/dialect.h"
#include "engine/validate_sql.h"
#include "query/build.h"
#include "query/object.h"
#include "query/stored_time.h"
#include "query/time_shift.h"
#include "sample.h"
#include "superset/store/release.h"
#include "support.h"

static const struct sql *
build(const struct datasets *datasets, struct plan plan)
{
	struct dashboard *d = sample_dashboard(sample_select("F", "zone", ""));

	plan.grant = access_filter_values(datasets, d, d->filters);
	plan.arena = test_arena();
	plan.values.column = STR("zone");
	plan.limit = 26;
	return query_build(&plan, &dialect_postgres, NULL);
}

/* The WHERE clause and its parameters; NULL for a refusal. */
static const char *
condition_of(const struct sql *sql)
{
	struct buf out = { .arena = test_arena() };
	struct str before, condition, after;

	if (sql->error.code != ERROR_NONE)
		return NULL;
	str_cut(buf_str(&sql->text), "\nWHERE ", &before, &after);
	str_cut(after, "\nGROUP BY", &condition, &after);
	buf_add(&out, condition);
	for (size_t i = 0; i < sql->param_count; i++)
		buf_printf(&out, " [%s]", sql->params[i]);
	return buf_str(&out).ptr;
}

Test(query, filter_values_are_prepared_as_superset_prepares_them)
{
	static const char *const rows[][4] = {
		{ "zone", "IN", "['\\ta \\n','<empty string>']", "(\"zone\" IN ($1, $2)) [a ] []" },
		{ "zone", "IN", "['a','<NULL>']", "(\"zone\" IN ($1) OR \"zone\" IS NULL) [a]" },
		{ "zone", "NOT IN", "[null]", "NOT (\"zone\" IS NULL)" },
		{ "zone", "IN", "5.0", "(\"zone\" IN ($1)) [5]" },
		{ "zone", "IN", "['a\\u0000b']", "(\"zone\" <> \"zone\")" },
		{ "zone", "IN", "[]", NULL },
		{ "zone", "==", "'a\\u0000b'", NULL },
		{ "zone", "!=", "null", "\"zone\" IS NOT NULL" },
		{ "zone", "<", "null", NULL },
		{ "zone", "REGEX", "'a'", NULL },
		{ "bay", "IN", "['5',' 05',2.50]",
		    "(\"bay\" IN ($1::bigint, $2::bigint, $3::numeric)) [5] [05] [2.5]" },
		{ "bay", "IN", "['five']", "(\"bay\" IS NULL)" },
		{ "bay", "IN", "['1_000']", NULL },
		{ "bay", ">=", "[7,8]", "\"bay\" >= $1::bigint [7]" },
		{ "bay", "LIKE", "'1%'", "CAST(\"bay\" AS VARCHAR) LIKE $1 [1%]" },
		{ "weight", "==", "0.1", "(\"weight\" IN ($1::numeric, $2::numeric)) [0.1] [0.1]" },
		{ "weight", "<=", "0.1", "\"weight\" <= $1::numeric [0.1]" },
		{ "zone", ">=", "5", NULL },
		{ "cold", "IN", "[2,'TRUE','yes']", "(\"cold\" IN ($1, $2, $3)) [1] [1] [0]" },
		{ "heavy", "IS TRUE", "null", "(weight > 10 OR cold) IS TRUE" },
		{ "day", "==", "1709337600000", "\"day\" = $1::date [2024-03-02]" },
		{ "day", "==", "-1", "\"day\" = $1::date [1969-12-31]" },
		{ "day", "==", "1e300", NULL },
		{ "elsewhere", "IN", "['a']", "" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *filters = arena_printf(test_arena(),
		    "[{'col':'%s','op':'%s','val':%s}]", rows[i][0], rows[i][1], rows[i][2]);
		const char *got = condition_of(build(sample_datasets(),
		    (struct plan){ .conditions.filters =
				       predicates_import(test_arena(), test_json(filters)) }));

		cr_expect(
		    rows[i][3] != NULL ? got != NULL && strcmp(got, rows[i][3]) == 0 : got == NULL,
		    "%s gave %s", filters, got != NULL ? got : "a refusal");
	}
}

Test(query, a_probe_is_taken_literally)
{
	cr_expect_str_eq(condition_of(build(sample_datasets(),
			     (struct plan){ .values.in_values = test_json("['\\t<NULL>']") })),
	    "(\"zone\" IN ($1)) [\t<NULL>]");
}

Test(query, rules_of_one_group_are_alternatives_and_all_else_must_hold)
{
	struct datasets *datasets = sample_datasets();
	struct row_rule rules[] = {
		{ .group = STR("g"), .clause = STR("a OR b") },
		{ .clause = STR("c -- note") },
		{ .group = STR("h"), .clause = STR("d") },
		{ .group = STR("g"), .clause = STR("e") },
		{ .group = STR(""), .clause = STR("f") },
	};

	sample_set_rules(datasets, rules, nitems(rules));
	cr_expect_str_eq(condition_of(build(datasets, (struct plan){ 0 })),
	    "((a OR b) OR (e))\n  AND (c -- note\n)\n  AND ((d))\n  AND (f)");
	rules[4].clause = STR("f) OR (true");
	sample_set_rules(datasets, rules, nitems(rules));
	cr_expect_null(condition_of(build(datasets, (struct plan){ 0 })));
}

Test(query, a_virtual_dataset_is_a_subquery_and_a_metric_orders)
{
	struct datasets *datasets = sample_datasets();

	sample_dataset(datasets)->sql = STR(" SELECT * FROM t;\n");
	cr_expect_str_eq(
	    build(datasets,
		(struct plan){ .values.sort_metric = STR("load"), .values.descending = true })
		->text.data,
	    "SELECT \"zone\", (SUM(weight))\nFROM (SELECT * FROM t) AS virtual_table\n"
	    "GROUP BY 1\nORDER BY 2 DESC, 1\nLIMIT 26");
	cr_expect_not_null(
	    build(datasets, (struct plan){ .values.sort_metric = STR("gone") })->error.for_log);
}

/* A query object as a table's SQL, with its parameters. */
static const char *
table_sql(const struct engine *engine, const struct grant *grant, const char *object)
{
	struct plan plan;
	struct buf out = { .arena = test_arena() };
	const struct sql *sql;

	cr_assert_null(
	    object_read(test_arena(), grant, test_json(object), (struct query_origin){ 0 }, &plan));
	plan.limit = 5;
	if ((sql = query_build(&plan, engine->dialect, NULL))->error.code != ERROR_NONE)
		return "refused";
	for (size_t i = 0; i < sql->text.len; i++)
		buf_putc(&out, (char)(sql->text.data[i] == '\n' ? ' ' : sql->text.data[i]));
	for (size_t i = 0; i < sql->param_count; i++)
		buf_printf(&out, " [%s]", sql->params[i]);
	return buf_str(&out).ptr;
}

#define SUMMED(label) \
	"'columns':['zone'],'metrics':[{'expressionType':'SIMPLE','aggregate':'SUM'," \
	"'column':{'column_name':'bay'},'label':'" label "'}"
#define SQL_METRIC(text) "{'expressionType':'SQL','sqlExpression':'" text "','label':'m'}"
#define HAVING(text) "],'extras':{'having':'" text "'}"
#define SORTED(text) "],'orderby':[[" SQL_METRIC(text) ",false]]"

static enum error_code
outcome_on(struct datasets *datasets, const char *scheme, const char *members)
{
	struct database *database = &sample_dataset(datasets)->database;
	struct plan plan;

	database->uri = str_printf(test_arena(), "%s://host/db", scheme);
	cr_assert_null(object_read(test_arena(), access_dataset(datasets, 3),
	    test_json(arena_printf(test_arena(), "{%s}", members)), (struct query_origin){ 0 },
	    &plan));
	return query_build(&plan, dialect_of(database), NULL)->error.code;
}

Test(query, sql_that_may_name_a_label_is_left_to_superset)
{
	static const char *const schemes[] = { "postgresql", "trino", "mysql", "clickhouse",
		"clickhousedb" };
	/* For each scheme: S for Superset, n for native, or - if the SQL is not for it. */
	static const char *const rows[][2] = {
		{ "nnnnn", SUMMED("bay") "],'orderby':[['bay',false]]" },
		{ "nnSSn", SUMMED("total") HAVING("total > 30") },
		{ "nnSnn", SUMMED("total") HAVING("TOTAL > 30") },
		{ "nnnnS", SUMMED("total") HAVING("total_fbb44b > 30") },
		{ "--SS-", SUMMED("All bays") HAVING("`All bays` > 30") },
		{ "nnnnn", SUMMED("SUM(bay)") HAVING("SUM(bay) > 30") },
		{ "nnnnn", SUMMED("count") HAVING("count(*) > 1 AND zone = zone") },
		{ "nnnSn", SUMMED("bay") HAVING("SUM(bay) > 30") },
		{ "nnSSn", SUMMED("bay") HAVING("SUM(weight) > abs(bay)") },
		{ "SSSSn", SUMMED("bay") SORTED("bay") },
		{ "nnnSn", SUMMED("bay") SORTED("max(bay)") },
		{ "nnnSn", SUMMED("total") "," SQL_METRIC("total / 2") "]" },
		{ "nnnSn", SUMMED("bay") "],'filters':[{'col':'bay','op':'>','val':1}]" },
		{ "nnnSn", SUMMED("bay") "],'extras':{'where':'bay > 1'}" },
		{ "nnSSn", "'columns':['heavy'],'metrics':['load'" HAVING("heavy") },
		{ "nnSSn", "'is_rowcount':true," SUMMED("total") HAVING("total > 30") },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		for (size_t e = 0; e < nitems(schemes); e++)
			if (rows[i][0][e] != '-')
				cr_expect_eq(outcome_on(sample_datasets(), schemes[e], rows[i][1]),
				    rows[i][0][e] == 'S' ? ERROR_NEEDS_SUPERSET : ERROR_NONE,
				    "%s: %s", schemes[e], rows[i][1]);
}

Test(query, a_label_that_a_rule_names_is_not_sent_to_superset)
{
	struct datasets *datasets = sample_datasets();

	sample_set_rules(datasets, &(struct row_rule){ .clause = STR("bay = 1") }, 1);
	cr_expect_eq(outcome_on(datasets, "clickhouse", SUMMED("bay") "]"), ERROR_NONE);
	cr_expect_eq(
	    outcome_on(datasets, "clickhouse", SUMMED("bay") HAVING("bay > 1")), ERROR_DEFINITION);
}

Test(query, a_label_has_no_hash_on_later_releases)
{
	struct datasets *datasets = sample_datasets();
	struct user *user = sample_user();
	struct release release = *user->release;

	release.hashes_fewer_labels = true;
	user->release = &release;
	sample_set_user(datasets, user);
	cr_expect_eq(outcome_on(datasets, "clickhousedb", SUMMED("total") HAVING("total > 30")),
	    ERROR_NEEDS_SUPERSET);
}

#define ZONES "SELECT \"zone\" AS \"#1\" FROM \"public\".\"stock\""
#define TOP_ZONES \
	"JOIN (SELECT \"zone\" AS \"#3\" FROM \"public\".\"stock\" GROUP BY 1" \
	" ORDER BY (SUM(weight)) DESC, 1 LIMIT 2) AS series_limit ON \"zone\" = \"#3\" GROUP BY 1"

/* Days are dates, and bays are epoch milliseconds. */
static struct datasets *
datasets_with_times(void)
{
	struct datasets *datasets = sample_datasets();
	struct dataset *dataset = sample_dataset(datasets);
	size_t count = dataset->read.columns.count;
	struct column *columns = arena_array(test_arena(), count, sizeof(*columns));

	for (size_t i = 0; i < count; i++) {
		columns[i] = dataset->read.columns.items[i];
		columns[i].is_dttm = str_index(columns[i].name, WORDS("day", "bay")) >= 0;
		if (str_is(columns[i].name, "bay"))
			columns[i].date_format = STR("epoch_ms");
	}
	dataset->read.columns.items = columns;
	return datasets;
}

/* Each row has what the SQL must hold, in the order of `engines'.  A new engine needs a column. */
Test(query, every_dialect_spells_every_plan)
{
	static const struct {
		const char *object, *sql[4];
	} rows[] = {
		{ "{'columns':['zone'],'row_offset':3}",
		    { ZONES " OFFSET 3 LIMIT 5", ZONES " OFFSET 3 LIMIT 5",
			"`stock` LIMIT 5 OFFSET 3", "`stock` LIMIT 5 OFFSET 3" } },
		{ "{'metrics':[{'expressionType':'SIMPLE','aggregate':'COUNT_DISTINCT','column':{'column_name':'bay'}},"
		  "{'expressionType':'SIMPLE','aggregate':'MAX','column':{'column_name':'bay'}}]}",
		    { "count(DISTINCT \"bay\") AS \"#1\", max(\"bay\") AS \"#2\"",
			"count(DISTINCT \"bay\") AS \"#1\", max(\"bay\") AS \"#2\"",
			"count(DISTINCT `bay`) AS \"#1\", max(`bay`) AS \"#2\"",
			"count(DISTINCT `bay`) AS `#1`, max(`bay`) AS `#2`" } },
		{ "{'metrics':['load'],'columns':[{'sqlExpression':'day','label':'d','columnType':'BASE_AXIS','timeGrain':'P1M'}]}",
		    { "date_trunc('month', \"day\") AS",
			"date_trunc('month', CAST(\"day\" AS TIMESTAMP)) AS",
			"toStartOfMonth(toDateTime(`day`)) AS",
			"DATE(DATE_SUB(`day`, INTERVAL DAYOFMONTH(`day`) - 1 DAY)) AS" } },
		{ "{'columns':['zone'],'filters':[{'col':'zone','op':'==','val':'a\\\\\\u0027 --'}]}",
		    { "\"zone\" = $1 LIMIT 5 [a\\' --]", "\"zone\" = 'a\\'' --' LIMIT 5",
			"`zone` = {p1:String} LIMIT 5 [a\\' --]",
			"`zone` = 'a\\\\'' --' LIMIT 5" } },
		{ "{'columns':['zone'],'filters':[{'col':'bay','op':'NOT ILIKE','val':'1%'}]}",
		    { "CAST(\"bay\" AS VARCHAR) NOT ILIKE $1 LIMIT 5 [1%]",
			"lower(CAST(\"bay\" AS VARCHAR)) NOT LIKE lower('1%')",
			"lower(toString(`bay`)) NOT LIKE {p1:String} LIMIT 5 [1%]",
			"lower(CAST(`bay` AS CHAR)) NOT LIKE lower('1%')" } },
		{ "{'columns':['zone'],'filters':[{'col':'cold','op':'IS FALSE'}]}",
		    { "\"cold\" IS FALSE", "\"cold\" = FALSE", "`cold` = FALSE",
			"`cold` IS FALSE" } },
		{ "{'columns':['zone'],'filters':[{'col':'day','op':'>','val':0}]}",
		    { "\"day\" > $1::date LIMIT 5 [1970-01-01]", "\"day\" > DATE '1970-01-01'",
			"`day` > toDate('1970-01-01')",
			"`day` > STR_TO_DATE('1970-01-01', '%Y-%m-%d')" } },
		{ "{'columns':['zone'],'extras':{'where':'bay > 1 -- big'}}",
		    { "WHERE (bay > 1 -- big )", "WHERE (bay > 1 -- big )",
			"WHERE (bay > 1 -- big )", "WHERE (bay > 1 -- big )" } },
		{ "{'metrics':['load'],'is_timeseries':true,'granularity':'bay'}",
		    { "SELECT (timestamp 'epoch' + (\"bay\"/1000) * interval '1 second') AS \"#1\"",
			"SELECT from_unixtime((\"bay\"/1000)) AS \"#1\"", "refused",
			"SELECT from_unixtime((`bay`/1000)) AS `#1`" } },
		{ "{'metrics':['load'],'groupby':['zone'],'series_columns':['zone'],'series_limit':2}",
		    { TOP_ZONES, TOP_ZONES, "LIMIT 2) AS series_limit ON `zone` = \"#3\"",
			"LIMIT 2) AS series_limit ON `zone` = `#3`" } },
		{ "{'columns':['zone'],'is_rowcount':true}",
		    { "SELECT count(*) AS \"#1\" FROM (" ZONES " LIMIT 5) AS counted",
			"SELECT count(*) AS \"#1\" FROM (" ZONES " LIMIT 5) AS counted",
			"`stock` LIMIT 5) AS counted", "`stock` LIMIT 5) AS counted" } },
		{ "{'metrics':[],'columns':['zone'],'series_columns':['zone'],'series_limit':2,"
		  "'series_limit_metric':{'expressionType':'SQL','sqlExpression':'(SELECT 1)'}}",
		    { "refused", "refused", "refused", "refused" } },
		{ "{'columns':['zone'],'extras':{'where':'cold) OR (true'}}",
		    { "refused", "refused", "refused", "refused" } },
		{ "{'columns':['zone'],'extras':{'where':'bay IN (SELECT 1)'}}",
		    { "refused", "refused", "refused", "refused" } },
		{ "{'columns':['zone'],'filters':[{'col':'zone','op':'ILIKE','val':5}]}",
		    { "refused", "refused", "refused", "refused" } },
	};
	struct datasets *datasets = datasets_with_times();

	for (size_t e = 0; engines[e] != NULL; e++) {
		cr_assert_lt(e, nitems(rows->sql), "%s has no column", engines[e]->name);
		for (size_t i = 0; i < nitems(rows); i++) {
			const char *got =
			    table_sql(engines[e], access_dataset(datasets, 3), rows[i].object);

			cr_expect_not_null(strstr(got, rows[i].sql[e]), "%s, %s: %s",
			    engines[e]->name, rows[i].object, got);
		}
	}
}

#define BY_ZONE "'metrics':['load'],'columns':['zone'],'series_columns':['zone'],'series_limit':2"

Test(query, series_are_ranked_as_superset_ranks_them)
{
	static const char *const rows[][2] = {
		{ "{" BY_ZONE "}", "WHERE (cold) GROUP BY 1 ORDER BY (SUM(weight)) DESC" },
		{ "{" BY_ZONE "}", "ON \"zone\" = \"#3\" WHERE (cold) GROUP BY 1" },
		{ "{" BY_ZONE ",'order_desc':false,'timeseries_limit':4}", " ASC, 1 LIMIT 4)" },
		{ "{" BY_ZONE ",'series_limit_metric':'load','timeseries_limit_metric':"
		  "{'expressionType':'SQL','sqlExpression':'min(bay)'}}",
		    "ORDER BY (min(bay)) DESC" },
		{ "{" BY_ZONE ",'granularity':'day','time_range':'2024-01-01 : '}",
		    "WHERE \"day\" >= $2::date   AND (cold) GROUP BY 1 ORDER BY" },
		{ "{'metrics':[],'columns':['zone','depot'],'series_limit':1,'is_timeseries':true,"
		  "'granularity':'day'}",
		    "GROUP BY 1, 2 ORDER BY (count(*)) DESC, 1, 2 LIMIT 1)" },
		{ "{'metrics':['load'],'columns':['zone'],'series_limit':2}",
		    "\"#2\" FROM \"public\".\"stock\" WHERE (cold) GROUP BY 1 LIMIT 5" },
		{ "{'metrics':['load'],'columns':[{'sqlExpression':'1/bay','label':'x'}],"
		  "'series_columns':['x'],'series_limit':2}",
		    "ON  CASE WHEN (cold) THEN (1/bay) END = \"#3\"" },
	};
	struct datasets *datasets = datasets_with_times();

	sample_set_rules(datasets, &(struct row_rule){ .clause = STR("cold") }, 1);
	for (size_t i = 0; i < nitems(rows); i++) {
		const char *got = table_sql(engines[0], access_dataset(datasets, 3), rows[i][0]);

		cr_expect_not_null(strstr(got, rows[i][1]), "%s: %s", rows[i][0], got);
	}
}

Test(query, only_plain_time_shifts_are_read)
{
	static const struct {
		const char *text;
		int64_t count; /* 0 if it is left to Superset */
		enum time_unit unit;
	} rows[] = {
		{ "1 year ago", -1, TIME_YEAR },
		{ "52 weeks ago", -52, TIME_WEEK },
		{ "3 days later", 3, TIME_DAY },
		{ "1 quarter ago", .count = 0 },
		{ "1 year", .count = 0 },
		{ "-1 year ago", .count = 0 },
		{ "1 year AGO", .count = 0 },
		{ "inherit", .count = 0 },
		{ "2024-01-01", .count = 0 },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct time_shift shift;
		bool is_read = time_shift_read(str_from(rows[i].text), &shift);

		cr_expect(is_read ? shift.count == rows[i].count && shift.unit == rows[i].unit :
				    rows[i].count == 0,
		    "%s", rows[i].text);
	}
}

Test(query, stored_times_are_read_only_by_their_exact_format)
{
	static const char *const rows[][4] = {
		{ "BIGINT", "%Y", "2001", "978307200000.000" },
		{ "BIGINT", "%Y%m%d", "19691231", "-86400000.000" },
		{ "TEXT", "%Y-%m-%d %H:%M:%S", "1970-01-01 01:02:03", "3723000.000" },
		{ "BIGINT", "epoch_s", "86400", "86400000.000" },
		{ "INTEGER", "epoch_ms", "-5", "-5.000" },
		{ "NUMERIC", "epoch_s", "86400", "" },
		{ "BIGINT", "epoch_s", "9223372036854775807", "" },
		{ "BIGINT", "%Y", "1492", "" },
		{ "BIGINT", "%Y", "20011", "" },
		{ "BIGINT", "%Y%m%d", "20230229", "" },
		{ "TEXT", "", "2001", "" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct column column = { .type = str_from(rows[i][0]),
			.date_format = str_from(rows[i][1]) };
		struct field field = { .times_of = &column };
		struct select_list select = { &field, .width = 1, .dimensions = 1 };
		struct cell cell = { str_is(column.type, "TEXT") ? CELL_TEXT : CELL_NUMBER,
			.text = str_from(rows[i][2]) };
		struct cell_table table = { &(struct cell_column){ .type = GENERIC_NONE }, &cell, 1,
			1, false };
		bool is_read = stored_times_convert(test_arena(), &select, &table) == NULL;

		cr_expect_str_eq(is_read ? table.cells->text.ptr : "", rows[i][3], "row %zu", i);
	}
}

Test(query, a_label_with_a_nul_is_refused)
{
	static const char *const objects[] = {
		"{'columns':[{'sqlExpression':'zone','label':'a\\u0000b'}]}",
		"{'metrics':[{'expressionType':'SQL','sqlExpression':'count(*)','label':'a\\u0000'}]}",
	};
	const struct grant *grant = access_dataset(sample_datasets(), 3);

	for (size_t i = 0; i < nitems(objects); i++) {
		struct plan plan;
		const char *error = object_read(
		    test_arena(), grant, test_json(objects[i]), (struct query_origin){ 0 }, &plan);

		cr_assert_not_null(error, "%s", objects[i]);
		cr_expect_str_eq(error, "The label of a column or metric holds a NUL character.");
	}
}

Test(query, every_dialect_spells_every_list_of_values)
{
	const struct {
		struct values_query values;
		const char *sql[4];
	} rows[] = {
		{ { .search = STR("O'k") },
		    { "COLLATE \"default\"), $1::text) > 0",
			"strpos(lower(CAST(\"zone\" AS VARCHAR)), 'o''k') > 0",
			"position(lower(toString(`zone`)), {p1:String}) > 0",
			"utf8mb4_bin), 'o''k') > 0" } },
		{ { .search = STR("a\0b") },
		    { "WHERE 1 = 0", "U&'a\\0000b'", "'a\\x00b'", "'a\\0b'" } },
		{ { .search_terms = test_json("['a.b']") },
		    { "ELSE textregexeq(normalize(", "NFC), '(?:a\\.b)')",
			"match(normalizeUTF8NFC(", "REGEXP '(?:a\\\\.b)' ELSE" } },
		{ { .after = test_json("'m'"), .descending = true },
		    { "(\"zone\" < $1)", "(\"zone\" < 'm' OR \"zone\" IS NULL)",
			"(`zone` < {p1:String} OR `zone` IS NULL)",
			"(`zone` < 'm' OR `zone` IS NULL)" } },
		{ { .wants_any_row = true },
		    { "\"stock\"\nLIMIT 1", "\"stock\"\nLIMIT 1", "`stock`\nLIMIT 1",
			"`stock`\nLIMIT 1" } },
	};
	struct plan plan = {
		.arena = test_arena(), .grant = access_dataset(sample_datasets(), 3), .limit = 1
	};

	for (size_t e = 0; engines[e] != NULL; e++) {
		cr_assert_lt(e, nitems(rows->sql), "%s has no column", engines[e]->name);
		for (size_t i = 0; i < nitems(rows); i++) {
			const struct sql *sql;

			plan.values = rows[i].values;
			plan.values.column = STR("zone");
			sql = query_build(&plan, engines[e]->dialect, NULL);
			cr_expect(sql->error.code == ERROR_NONE &&
				strstr(sql->text.data, rows[i].sql[e]) != NULL,
			    "%s, row %zu: %s", engines[e]->name, i, sql->text.data);
		}
	}
}

Test(query, an_imported_predicate_is_exported_as_it_came)
{
	static const char *const rows[] = {
		"[{'col':'day','op':'==','val':1,'grain':'P1M'}]",
		"[{'col':{'sqlExpression':'a'},'op':'in','val':[]}]",
		"[{'op':'IS NULL','col':'zone'},5]",
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(test_json_text(predicates_export(test_arena(),
				     predicates_import(test_arena(), test_json(rows[i])))),
		    rows[i]);
}

Test(query, a_dropdowns_grant_builds_no_table)
{
	struct dashboard *d = sample_dashboard(sample_select("F", "zone", ""));
	const struct grant *grant = access_filter_values(sample_datasets(), d, d->filters);

	cr_expect_str_eq(table_sql(engines[0], grant, "{'columns':['zone']}"), "refused");
}

Test(query, a_copy_of_stored_sql_is_inspected_as_ad_hoc)
{
	struct datasets *datasets = sample_datasets();
	struct dataset *dataset = sample_dataset(datasets);
	const struct grant *grant = access_dataset(datasets, 3);

	dataset->read.metrics.items =
	    &(struct metric){ STR("load"), .expression = STR("(SELECT 1)") };
	dataset->read.metrics.count = 1;
	cr_expect_str_neq(table_sql(engines[0], grant, "{'metrics':['load']}"), "refused");
	cr_expect_str_eq(table_sql(engines[0], grant,
			     "{'metrics':[{'expressionType':'SQL','sqlExpression':'(SELECT 1)'}]}"),
	    "refused");
}

Test(query, only_a_query_that_passes_inspection_is_checked)
{
	const struct json *harmless = test_json("{'extras':{'where':'bay > 1'}}");
	struct plan plan = { PLAN_TABLE, test_arena(),
		.grant = access_dataset(sample_datasets(), 3) };

	cr_assert_null(validate_query(&plan, harmless));
	cr_expect_eq(checked_sql_query(plan.table.checked), harmless);
	cr_expect_not_null(
	    validate_query(&plan, test_json("{'extras':{'where':'bay IN (SELECT 1)'}}")));
	cr_expect_null(plan.table.checked);
}
