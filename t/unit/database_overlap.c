#include "superset/model/database_overlap.h"
#include "support.h"

#define SALES "postgresql://reader:XXXXXXXXXX@db:5432/sales"
#define OTHER "postgresql://reader:XXXXXXXXXX@db:5432/staff"
#define NAME_63 "a23456789b123456789c123456789d123456789e123456789f123456789g123"

struct entry {
	const char *uri, *catalog, *extra, *password;
};

static struct str
text_of(const char *text)
{
	return text != NULL ? str_from(text) : STR_NONE;
}

static struct database_catalog
place_of(int64_t id, struct entry entry)
{
	return (struct database_catalog){
		.database = { .id = id,
		    .uri = text_of(entry.uri),
		    .extra = text_of(entry.extra),
		    .password = text_of(entry.password) },
		.catalog = text_of(entry.catalog),
	};
}

Test(database_overlap, is_ruled_out_only_where_that_is_plain)
{
	static const struct {
		struct entry a, b;
		bool may_overlap;
	} rows[] = {
		{ { .uri = SALES }, { .uri = SALES }, true },
		{ { .uri = SALES }, { .uri = "postgres+psycopg2://admin@replica:6432/sales" },
		    true },
		{ { .uri = SALES }, { .uri = "postgresql:///sales?host=/run/postgresql" }, true },
		{ { .uri = SALES }, { .uri = OTHER }, false },
		{ { .uri = SALES }, { .uri = OTHER "?sslmode=require" }, false },
		{ { .uri = SALES }, { .uri = OTHER, .catalog = "sales" }, true },
		{ { .uri = SALES }, { .uri = SALES, .catalog = "staff" }, false },
		{ { .uri = SALES }, { .uri = OTHER, .catalog = "dbname=sales" }, true },
		{ { .uri = SALES, .catalog = NAME_63 }, { .uri = OTHER }, false },
		{ { .uri = SALES, .catalog = NAME_63 }, { .uri = OTHER, .catalog = NAME_63 "4" },
		    true },
		{ { .uri = SALES }, { .uri = "postgresql://sales@db" }, true },
		{ { .uri = SALES }, { .uri = "postgresql://db/%73ales" }, true },
		{ { .uri = SALES }, { .uri = OTHER "?dbname=sales" }, true },
		{ { .uri = SALES },
		    { .uri = OTHER,
			.extra =
			    "{\"engine_params\": {\"connect_args\": {\"dbname\": \"sales\"}}}" },
		    true },
		{ { .uri = SALES },
		    { .uri = OTHER,
			.extra =
			    "{\"engine_params\": {\"connect_args\": {\"sslmode\": \"require\"}}}" },
		    false },
		{ { .uri = SALES }, { .uri = OTHER, .password = "cannot be decrypted" }, true },
		{ { .uri = SALES }, { .uri = "mysql://db/sales" }, false },
		{ { .uri = "mariadb://one/staff" }, { .uri = "mysql+pymysql://two/sales" }, true },
		{ { .uri = SALES }, { .uri = "trino://lake/hive" }, true },
		{ { .uri = SALES }, { .uri = "superset://" }, true },
		{ { .uri = SALES }, { .uri = "" }, true },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct database_catalog a = place_of(1, rows[i].a), b = place_of(2, rows[i].b);

		cr_expect_eq(databases_may_overlap(test_arena(), &a, &b, STR("key")),
		    rows[i].may_overlap, "row %zu", i);
		cr_expect_eq(databases_may_overlap(test_arena(), &b, &a, STR("key")),
		    rows[i].may_overlap, "row %zu, reversed", i);
	}
}
