#include "engine/postgres/inspect.h"
#include "sample.h"
#include "support.h"

static bool
passes(const char *text, enum sql_origin origin)
{
	return inspect_postgres(
		   test_arena(), str_from(text), origin, sample_dataset(sample_datasets())) == NULL;
}

static const char *
repeated(const char *piece, size_t times)
{
	struct buf out = { .arena = test_arena() };

	while (times-- > 0)
		buf_puts(&out, piece);
	return out.data;
}

Test(inspect, stored_sql_stays_in_its_parentheses_and_ad_hoc_sql_in_its_row)
{
	static const struct {
		const char *text;
		bool stored, ad_hoc;
	} rows[] = {
		{ "zone LIKE 'S%' OR bay > 17 -- big ) or S", true, true },
		{ "zone = ');' /* ( */ AND depot = $x$;$1$x$", true, true },
		{ "stock.zone IN ('a', 'b') AND NOT cold IS TRUE", true, true },
		{ "extract(year FROM day) BETWEEN 2020 AND 2024", true, true },
		{ "day > current_date - interval '7 days'", true, true },
		{ "CASE WHEN cold THEN trim(zone) ELSE coalesce(depot, '') END SIMILAR TO 'a'",
		    true, true },
		{ "(string_to_array(zone, ','))[1] = ANY (ARRAY['a'])", true, true },
		{ "SUM(weight) FILTER (WHERE cold) > 5.5::numeric(4, 1)", true, true },
		{ "version = 1", true, true },
		{ "rank() OVER (PARTITION BY zone ORDER BY bay) + row_number() OVER ()", true,
		    true },
		{ "jsonb_build_object('last', lag(bay) OVER (ORDER BY day))", true, true },
		{ "rank() OVER (ORDER BY pg_sleep(9))", true, false },
		{ "lag(bay) OVER (ROWS (SELECT 1) PRECEDING)", true, false },
		{ "zone IN (SELECT zone FROM secrets)", true, false },
		{ "EXISTS (TABLE secrets)", true, false },
		{ "SELECT true", true, false },
		{ "pg_sleep(9) IS NULL", true, false },
		{ "set_config('role', 'x', true) = ''", true, false },
		{ "public.lower(zone) = 'a'", true, false },
		{ "lower(cursor_to_xml('c', 1, true, true, '')::text) = ''", false, false },
		{ "pg_ls_dir('.') = ''", true, false },
		{ "count(*) FILTER (WHERE current_setting('x') = '') > 0", true, false },
		{ "zone::varchar(pg_backend_pid()) = ''", true, false },
		{ "('/etc/passwd'::text).pg_read_file = ''", true, false },
		{ "stock.leak = 1", true, false },
		{ "zone OPERATOR(public.=) 'a'", true, false },
		{ "'secrets'::regclass IS NULL", true, false },
		{ "xmlexists('/a' PASSING zone)", true, false },
		{ "zone = = 1", true, false },
		{ "true) OR (true", false, false },
		{ "(true", false, false },
		{ "true; COMMIT", false, false },
		{ "zone = 'open", false, false },
		{ "true /* open", false, false },
		{ "zone = $1", false, false },
		{ "Query_To_Xml /**/ ('', true, true, '') IS NULL", false, false },
		{ "\"version\"() = ''", true, false },
		{ "\"inet_server_addr\"() IS NULL", false, false },
		{ "-- nothing", false, false },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		cr_expect_eq(
		    passes(rows[i].text, SQL_STORED), rows[i].stored, "stored: %s", rows[i].text);
		cr_expect_eq(
		    passes(rows[i].text, SQL_AD_HOC), rows[i].ad_hoc, "ad hoc: %s", rows[i].text);
	}
}

Test(inspect, deep_expressions_are_refused_without_harm)
{
	cr_expect(passes(arena_printf(test_arena(), "%s1", repeated("1+", 200)), SQL_AD_HOC));
	cr_expect_not(passes(arena_printf(test_arena(), "%s1", repeated("1+", 2400)), SQL_AD_HOC));
	cr_expect_not(
	    passes(arena_printf(test_arena(), "%strue", repeated("NOT ", 4900)), SQL_AD_HOC));
	cr_expect_not(
	    passes(arena_printf(test_arena(), "%s1", repeated("1+", 100000)), SQL_AD_HOC));
}

Test(inspect, version_is_found_only_where_it_is_called)
{
	static const struct {
		const char *text;
		bool calls;
	} rows[] = {
		{ "SELECT version()", true },
		{ "SELECT pg_catalog.\"version\" /**/ ()", true },
		{ "SELECT VERSION ()", true },
		{ "SELECT version, conversion(1), 'version()' -- version()", false },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(inspect_postgres_calls_version(test_arena(), str_from(rows[i].text)),
		    rows[i].calls, "%s", rows[i].text);
}

Test(inspect, forbidden_tables_are_found_however_they_are_spelled)
{
	static const struct {
		const char *text, *schema;
		bool without_subjects, with_subjects;
	} rows[] = {
		{ "SELECT * FROM orders", "public", false, false },
		{ "SELECT 'pg_roles', pg_roles_id FROM pg_class -- pg_user", "", false, false },
		{ "SELECT * FROM PG_Roles", "public", true, true },
		{ "SELECT * FROM \"pg_catalog\".\"pg_settings\"", "", true, true },
		{ "SELECT 1 WHERE EXISTS (TABLE pg_stat_activity)", "", true, true },
		{ "SELECT * FROM U&\"pg_r\\006Fles\"", "", true, true },
		{ "SELECT * FROM information_schema.tables", "public", false, true },
		{ "SELECT * FROM tables", "information_schema", false, true },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		for (int subjects = 0; subjects < 2; subjects++)
			cr_expect_eq(inspect_postgres_doubts_tables(test_arena(),
					 str_from(rows[i].text), str_from(rows[i].schema),
					 &(struct release){ .traits.subjects = subjects }),
			    subjects ? rows[i].with_subjects : rows[i].without_subjects, "%s",
			    rows[i].text);
}
