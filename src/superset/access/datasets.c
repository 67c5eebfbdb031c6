/* Reading datasets together with the user's permissions and row-level security rules. */
#define ACCESS_PRIVATE

#include "superset/access/guest.h"
#include "superset/access/private.h"
#include "superset/store/dataset_parts.h"
#include "superset/store/parameters.h"

#define COLUMN_LIST \
	"c.table_id, c.column_name, c.type, c.expression, c.is_dttm, c.python_date_format," \
	" c.advanced_data_type, c.verbose_name"
#define METRIC_LIST \
	"c.table_id, c.metric_name, c.expression, c.verbose_name, c.d3format, c.currency"
#define COLUMN_FIELDS "SELECT " COLUMN_LIST
#define METRIC_FIELDS "SELECT " METRIC_LIST
#define NAMES "json_array_elements_text($2::json)"

/* One look-up for each name, even where an index on table_id would offer all the others too. */
#define NAMED(table, column) \
	" LATERAL (SELECT * FROM " table " WHERE " column \
	" = n.name AND table_id = t.id OFFSET 0) c" \
	" WHERE t.id = ANY ($1::bigint[]) ORDER BY c.id"

/* $1 is an array of dataset IDs, and $2 a JSON list of names. */
static const char columns_sql[] =
    COLUMN_FIELDS " FROM table_columns c WHERE c.table_id = ANY ($1::bigint[]) ORDER BY c.id";
static const char metrics_sql[] =
    METRIC_FIELDS " FROM sql_metrics c WHERE c.table_id = ANY ($1::bigint[]) ORDER BY c.id";
static const char walked_columns_sql[] =
    COLUMN_FIELDS " FROM" COLUMNS_OF("id, " COLUMN_LIST, "$1::bigint[]") " c ORDER BY c.id";
static const char walked_metrics_sql[] =
    METRIC_FIELDS " FROM" METRICS_OF("id, " METRIC_LIST, "$1::bigint[]") " c ORDER BY c.id";
static const char named_columns_sql[] = COLUMN_FIELDS
    " FROM tables t, LATERAL (SELECT * FROM " NAMES
    " UNION SELECT t.main_dttm_col) AS n (name)," NAMED("table_columns", "column_name");
static const char named_metrics_sql[] =
    METRIC_FIELDS " FROM tables t, " NAMES " AS n (name)," NAMED("sql_metrics", "metric_name");

struct dataset_access *
datasets_find_access(const struct datasets *datasets, int64_t id)
{
	for (size_t i = 0; datasets != NULL && i < datasets->count; i++)
		if (datasets->items[i].dataset.id == id)
			return &datasets->items[i];
	return NULL;
}

const struct dataset *
datasets_find(const struct datasets *datasets, int64_t id)
{
	const struct dataset_access *access = datasets_find_access(datasets, id);

	return access != NULL ? &access->dataset : NULL;
}

const struct dataset *
datasets_at(const struct datasets *datasets, size_t index)
{
	return datasets != NULL && index < datasets->count ? &datasets->items[index].dataset : NULL;
}

static void
take_name(struct dataset *dataset, struct pg_rows *row)
{
	dataset->id = pg_take_int(row);
	dataset->name = pg_take_str(row);
	dataset->schema = pg_take_str(row);
	dataset->catalog = pg_take_str(row);
}

/* A dashboard lends its viewers a dataset's rows, but not the list of its columns. */
static bool
may_describe(const struct user *user, const struct dataset_access *access)
{
	return (user->is_admin || access->granted || access->owned) &&
	    user->options->hooks == HOOKS_NONE && user->token_reads_datasets &&
	    user_can(user, "read", "Dataset") && !user_is_restricted(user);
}

static void
take_dataset(struct dataset_access *access, const struct user *user, struct pg_rows *row)
{
	struct dataset *dataset = &access->dataset;

	take_name(dataset, row);
	dataset->has_more_grains = user->release->has_more_grains;
	dataset->sql = pg_take_str(row);
	dataset->template_params = pg_take_str(row);
	dataset->main_time_column = pg_take_str(row);
	dataset->always_filters_main_time = pg_take_bool(row);
	dataset->shifts_times = pg_take_bool(row);
	dataset->cache_timeout = pg_take_int(row);
	access->granted = pg_take_bool(row);
	access->owned = pg_take_bool(row);
	database_take(&dataset->database, row);
	access->listed = pg_take_bool(row);
	dataset->shows_names = may_describe(user, access);
}

static void
take_column(struct arena *arena, struct dataset_access *access, struct pg_rows *row)
{
	struct dataset *dataset = &access->dataset;
	struct column *column = ARENA_PUSH(arena, access->columns, dataset->read.columns.count);

	dataset->read.columns.items = access->columns;
	column->name = pg_take_str(row);
	column->type = pg_take_str(row);
	column->engine = column == access->columns ? engine_types_of(dataset->database.uri) :
						     access->columns[0].engine;
	column->stored_type = engine_types_classify(column->engine, column->type);
	column->expression = pg_take_str(row);
	column->is_dttm = pg_take_bool(row);
	column->date_format = pg_take_str(row);
	column->advanced_type = pg_take_str(row);
	column->label = pg_take_str(row);
}

static void
take_metric(struct arena *arena, struct dataset_access *access, struct pg_rows *row)
{
	struct metric *metric =
	    ARENA_PUSH(arena, access->metrics, access->dataset.read.metrics.count);

	access->dataset.read.metrics.items = access->metrics;
	metric->name = pg_take_str(row);
	metric->expression = pg_take_str(row);
	metric->label = pg_take_str(row);
	metric->format = pg_take_str(row);
	metric->currency = pg_take_str(row);
}

static void
take_rule(struct arena *arena, struct dataset_access *access, struct pg_rows *row)
{
	struct row_rule *rule;

	/* No ID: an outer join found no rule. */
	if (pg_take_str(row).ptr == NULL)
		return;
	rule = ARENA_PUSH(arena, access->rules, access->rule_count);
	rule->name = pg_take_str(row);
	rule->group = pg_take_str(row);
	rule->clause = pg_take_str(row);
}

/* Hand each row to the dataset that its first field names. */
static void
take_parts(struct arena *arena, const struct datasets *datasets, struct pg_rows row,
    void (*take)(struct arena *, struct dataset_access *, struct pg_rows *))
{
	while (pg_next_row(&row)) {
		struct dataset_access *access = datasets_find_access(datasets, pg_take_int(&row));

		if (access != NULL)
			take(arena, access, &row);
	}
}

/* Add the guest token's rules that name this dataset, and perhaps those that name none. */
static void
add_guest_rules(struct arena *arena, const struct json *guest, struct dataset_access *access,
    bool with_unscoped)
{
	JSON_FOREACH (rule, json_get(guest, "rls_rules")) {
		int64_t named = guest_rule_dataset(rule->value);

		if (named == access->dataset.id || (named == 0 && with_unscoped))
			*ARENA_PUSH(arena, access->rules, access->rule_count) = (struct row_rule){
				.name = STR("of the guest token"),
				.clause = json_get_str(rule->value, "clause"),
			};
	}
}

/* A walk reads the catalogs, so its rows stay cached only until the next write to the server. */
static const char *
whole_list(struct metadata *m, const char *plain, const char *walked)
{
	return metadata_is_watched(m, plain) ? plain : walked;
}

/* Without `names', all columns and metrics. */
static bool
load_more(struct metadata *m, const struct json *ids, const char *names, struct datasets *datasets)
{
	const struct release *release = m->user.release;
	const char *wanted[] = { parameter_ids(m->arena, ids) };
	const char *named[] = { wanted[0], names };
	const char *for_user[] = { m->user.role_ids.ptr, m->user.editor_ids.ptr, wanted[0] };
	const char *for_rules[] = { m->user.ruled_ids.ptr, wanted[0] };
	struct pg_statement batch[] = {
		PG_STATEMENT(release->sql.datasets, for_user),
		names != NULL ?
		    PG_STATEMENT(named_columns_sql, named) :
		    PG_STATEMENT(whole_list(m, columns_sql, walked_columns_sql), wanted),
		names != NULL ?
		    PG_STATEMENT(named_metrics_sql, named) :
		    PG_STATEMENT(whole_list(m, metrics_sql, walked_metrics_sql), wanted),
		PG_STATEMENT(
		    json_count(ids) == 1 ? release->sql.row_rules_of_one : release->sql.row_rules,
		    for_rules),
	};

	if (!metadata_run_cached(m, batch, nitems(batch)))
		return false;
	for (struct pg_rows row = pg_rows(batch[0].rows); pg_next_row(&row);)
		take_dataset(
		    ARENA_PUSH(m->arena, datasets->items, datasets->count), &m->user, &row);
	take_parts(m->arena, datasets, pg_rows(batch[1].rows), take_column);
	take_parts(m->arena, datasets, pg_rows(batch[2].rows), take_metric);
	take_parts(m->arena, datasets, pg_rows(batch[3].rows), take_rule);
	return true;
}

static const char *
guest_rule_datasets(struct arena *arena, const struct json *guest)
{
	struct json *ids = json_new_array(arena);

	JSON_FOREACH (rule, json_get(guest, "rls_rules"))
		json_push(ids, json_int(arena, guest_rule_dataset(rule->value)));
	return parameter_ids(arena, ids);
}

/* Of the macros, only get_time_filter() looks at the columns of such a table. */
static void
load_rls_columns(struct metadata *m, struct dataset_access *tables, size_t count)
{
	const char *params[1];
	struct json *ids = json_new_array(m->arena);

	for (const struct dataset_access *t = tables; t < tables + count; t++)
		for (size_t i = 0; i < t->rule_count; i++)
			if (str_contains(t->rules[i].clause, "get_time_filter"))
				json_push(ids, json_int(m->arena, t->dataset.id));
	if (json_count(ids) == 0)
		return;
	params[0] = parameter_ids(m->arena, ids);
	take_parts(m->arena, &(struct datasets){ .items = tables, .count = count },
	    metadata_query_cached(
		m, PG_STATEMENT(whole_list(m, columns_sql, walked_columns_sql), params)),
	    take_column);
}

/* A guest's rules that name no dataset bind the outer query only, and not these tables. */
static bool
load_rls_tables(struct metadata *m, const struct database *database, struct datasets *all)
{
	const char *params[] = { m->user.ruled_ids.ptr,
		guest_rule_datasets(m->arena, m->user.guest),
		parameter_id(m->arena, database->id) };
	struct pg_statement statement = PG_STATEMENT(m->user.release->sql.rls_tables, params);
	struct dataset_access *last = NULL;
	size_t first = all->rls_table_count;

	for (struct pg_rows row = metadata_query_cached(m, statement); pg_next_row(&row);) {
		struct dataset named = { .database = *database };

		take_name(&named, &row);
		if (last == NULL || last->dataset.id != named.id) {
			last = ARENA_PUSH(m->arena, all->rls_tables, all->rls_table_count);
			last->dataset = named;
			add_guest_rules(m->arena, m->user.guest, last, false);
		}
		take_rule(m->arena, last, &row);
	}
	if (last != NULL)
		load_rls_columns(m, all->rls_tables + first, all->rls_table_count - first);
	return m->error.code == ERROR_NONE;
}

static bool
is_first_virtual_of_its_database(
    const struct datasets *datasets, const struct dataset_access *access)
{
	for (const struct dataset_access *other = datasets->items; other < access; other++)
		if (other->dataset.sql.len > 0 &&
		    other->dataset.database.id == access->dataset.database.id)
			return false;
	return access->dataset.sql.len > 0;
}

/* Reading by name stops at a template that may need other parts or datasets. */
static struct datasets *
load(struct metadata *m, const int64_t *wanted, size_t wanted_count, const char *names)
{
	struct datasets *all = ARENA_NEW(m->arena, struct datasets);
	struct json *ids = json_new_array(m->arena);
	bool has_macro = false;

	*all = (struct datasets){ .arena = m->arena, .user = &m->user };
	for (size_t i = 0; i < wanted_count; i++)
		json_push(ids, json_int(m->arena, wanted[i]));
	for (size_t asked = 0, known = 0, known_tables = 0; asked < json_count(ids);) {
		struct json *unread = json_new_array(m->arena);

		while (asked < json_count(ids))
			json_push(unread, json_at(ids, asked++));
		if (!load_more(m, unread, names, all))
			return NULL;
		for (; known < all->count; known++) {
			struct dataset_access *access = &all->items[known];

			add_guest_rules(m->arena, m->user.guest, access, true);
			has_macro |= references_collect(access, ids);
			if (m->user.release->rls_inside_virtual &&
			    is_first_virtual_of_its_database(all, access) &&
			    !load_rls_tables(m, &access->dataset.database, all))
				return NULL;
		}
		for (; known_tables < all->rls_table_count; known_tables++)
			has_macro |= references_collect(&all->rls_tables[known_tables], ids);
		if (has_macro && names != NULL)
			return NULL;
	}

	/* The array has stopped growing, so pointers into it now stay valid. */
	for (size_t i = 0; i < all->rls_table_count; i++)
		all->rls_tables[i].rules_grant = (struct grant){ all, &all->rls_tables[i],
			GRANT_RULES_ONLY, "through a virtual dataset" };
	return all;
}

struct datasets *
access_load_datasets(struct metadata *m, const int64_t *wanted, size_t wanted_count)
{
	return load(m, wanted, wanted_count, NULL);
}

/* Later releases look for a filter's column among the labels too, which have no index. */
static bool
needs_labels(const struct datasets *all, const struct part_names *names)
{
	if (all->user->release->filters_by_label == FEATURE_OFF)
		return false;
	for (size_t i = 0; i < names->foreign_count; i++) {
		const struct dataset *dataset = datasets_find(all, names->foreign[i].dataset_id);

		if (dataset != NULL && dataset_column(dataset, names->foreign[i].column) == NULL)
			return true;
	}
	return false;
}

struct datasets *
access_load_named_parts(struct metadata *m, const int64_t *wanted, size_t wanted_count,
    const struct part_names *names, bool *fell_short)
{
	const char *list = part_names_parameter(names);
	struct datasets *all = list != NULL ? load(m, wanted, wanted_count, list) : NULL;
	const struct json *sought = json_copy(m->arena, names->set);

	if (all == NULL || needs_labels(all, names))
		return m->error.code == ERROR_NONE ? load(m, wanted, wanted_count, NULL) : NULL;
	for (size_t i = 0; i < all->count; i++) {
		all->items[i].dataset.read.sought = sought;
		all->items[i].dataset.read.fell_short = fell_short;
	}
	return all;
}

bool
access_may_query(struct metadata *m, int64_t id)
{
	struct datasets one = { .arena = m->arena, .user = &m->user };
	const char *params[] = { m->user.role_ids.ptr, m->user.editor_ids.ptr,
		parameter_ids(m->arena, JSON_ARRAY_OF(m->arena, json_int(m->arena, id))) };
	struct pg_rows row =
	    metadata_query_cached(m, PG_STATEMENT(m->user.release->sql.datasets, params));

	if (pg_next_row(&row))
		take_dataset(ARENA_PUSH(m->arena, one.items, one.count), &m->user, &row);
	return access_dataset(&one, id) != NULL;
}
