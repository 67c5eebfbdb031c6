#define ACCESS_PRIVATE

#include "sample.h"
#include "superset/access/private.h"
#include "support.h"

struct user *
sample_user(void)
{
	struct superset_options *options = ARENA_NEW(test_arena(), struct superset_options);
	struct user *user = ARENA_NEW(test_arena(), struct user);

	options->features =
	    (struct features){ .templates = FEATURE_OFF, .dashboard_rbac = FEATURE_ON };
	user->username = STR("emma");
	user->permissions = STR("can_read on Chart,can_read on Dashboard");
	user->release = release_new(
	    test_arena(), STR("48cbb571fa3a"), &(struct traits){ 0 }, &options->features);
	user->options = options;
	return user;
}

struct datasets *
sample_datasets(void)
{
	static const char *const columns[][3] = {
		{ "zone", "TEXT" },
		{ "depot", "VARCHAR(64)" },
		{ "bay", "BIGINT" },
		{ "cold", "BOOLEAN" },
		{ "weight", "REAL" },
		{ "day", "DATE" },
		{ "heavy", "BOOLEAN", "weight > 10 OR cold" },
	};
	struct arena *arena = test_arena();
	struct datasets *datasets = ARENA_NEW(arena, struct datasets);
	struct dataset_access *access = ARENA_PUSH(arena, datasets->items, datasets->count);
	struct dataset *d = &access->dataset;

	datasets->arena = arena;
	datasets->user = sample_user();
	access->granted = access->listed = true;
	*d = (struct dataset){ .id = 3, .name = STR("stock"), .schema = STR("public") };
	d->database.uri = STR("postgresql+psycopg2://reader@db/warehouse");
	for (size_t i = 0; i < nitems(columns); i++)
		*ARENA_PUSH(arena, access->columns, d->read.columns.count) = (struct column){
			.name = str_from(columns[i][0]),
			.type = str_from(columns[i][1]),
			.expression = str_from(columns[i][2]),
		};
	*ARENA_PUSH(arena, access->metrics, d->read.metrics.count) =
	    (struct metric){ STR("load"), .expression = STR("SUM(weight)") };
	d->read.columns.items = access->columns;
	d->read.metrics.items = access->metrics;
	return datasets;
}

struct dataset *
sample_dataset(struct datasets *datasets)
{
	return &datasets->items->dataset;
}

void
sample_set_rules(struct datasets *datasets, struct row_rule *rules, size_t count)
{
	datasets->items->rules = rules;
	datasets->items->rule_count = count;
}

void
sample_set_user(struct datasets *datasets, const struct user *user)
{
	datasets->user = user;
}

struct dashboard *
sample_dashboard(const char *filters)
{
	struct dashboard *dashboard = ARENA_NEW(test_arena(), struct dashboard);
	const char *settings =
	    arena_printf(test_arena(), "{'native_filter_configuration':[%s]}", filters);

	dashboard_read_settings(
	    test_arena(), dashboard, json_text(test_arena(), test_json(settings)));
	return dashboard;
}

const char *
sample_select(const char *id, const char *column, const char *more)
{
	return arena_printf(test_arena(),
	    "{'id':'%s','name':'%s','filterType':'filter_select',"
	    "'targets':[{'datasetId':3,'column':{'name':'%s'}}]%s%s}",
	    id, column, column, *more != '\0' ? "," : "", more);
}
