#include <inttypes.h>

#include "base/log.h"
#include "engine/validate_sql.h"
#include "query/build.h"
#include "query/post/steps.h"
#include "warehouse/query_job.h"
#include "warehouse/table_queries.h"
#include "warehouse/warehouse.h"

/* Past this many, the backend that has gone unused the longest is closed. */
#define BACKENDS_MAX 256

#define PASSED_MAX_BYTES ((size_t)4 * 1024 * 1024)

struct warehouses {
	struct backend_request common; /* what every backend is opened with */
	struct str secret_key;
	struct templates *templates;
	struct backend superset; /* all that is sent there shares one queue */
	TAILQ_HEAD(backend_list, backend) backends; /* the most recently used first */
	size_t backend_count;
	uint64_t backends_opened;
	struct singleflight *singleflight;
	struct cache *passed;
};

static struct fair_queue_limits
limits_of(const struct warehouse_options *options, const char *name)
{
	return (struct fair_queue_limits){ (size_t)options->connections,
		(size_t)options->queue_length, options->queue_timeout * 1000, true, name };
}

static void
close_backend(struct warehouses *all, struct backend *backend)
{
	TAILQ_REMOVE(&all->backends, backend, entry);
	all->backend_count--;
	backend_close(backend);
}

static void
close_backends(void *arg)
{
	struct warehouses *all = arg;

	while (!TAILQ_EMPTY(&all->backends))
		close_backend(all, TAILQ_FIRST(&all->backends));
}

struct warehouses *
warehouses_new(struct arena *arena, struct reactor *reactor, struct http_client *http,
    const struct warehouse_options *options, struct str secret_key, struct templates *templates)
{
	struct warehouses *all = ARENA_NEW(arena, struct warehouses);

	all->passed = cache_new(arena, "inspections", PASSED_MAX_BYTES, NULL);
	all->singleflight = singleflight_new(arena, (size_t)options->result_cache * 1024 * 1024);
	all->common = (struct backend_request){ reactor, http, .options = options };
	all->secret_key = secret_key;
	all->templates = templates;
	all->superset.engine = &engine_superset;
	all->superset.handle = engine_superset.open(arena, &all->common, NULL);
	fair_queue_init(&all->superset.queue, limits_of(options, "superset"));
	TAILQ_INIT(&all->backends);
	arena_defer(arena, close_backends, all);
	return all;
}

static const struct engine *
native_engine_for(const struct warehouses *all, struct arena *arena,
    const struct database *database, const char **error)
{
	const struct engine *engine = engine_of(database);

	if (str_index(database->name, all->common.options->through_superset) >= 0)
		*error = "it is listed in through_superset";
	else if (database->has_tunnel)
		*error = "it lies behind an SSH tunnel, which facetd cannot open";
	else if (engine == NULL)
		*error = arena_printf(
		    arena, "facetd has no driver for %.*s", STR_ARG(database_engine(database)));
	else if (database->impersonates && !engine->impersonates)
		*error = "it is queried as each user, which facetd cannot do";
	else
		return engine;
	return NULL;
}

/* All that decides where a backend connects, so that an edit in Superset gives a new one. */
static struct str
backend_key(struct arena *arena, const struct database *database, struct str catalog)
{
	const struct str parts[] = { database->uri, catalog, database->password, database->extra,
		database->encrypted_extra, database->server_cert,
		database->impersonates ? STR("impersonates") : STR_NONE };
	struct buf key = { .arena = arena };

	for (size_t i = 0; i < nitems(parts); i++) {
		buf_add(&key, parts[i]);
		buf_putc(&key, '\0');
	}
	return buf_str(&key);
}

static void
make_room(struct warehouses *all)
{
	struct backend *backend = TAILQ_LAST(&all->backends, backend_list);

	if (all->backend_count < BACKENDS_MAX)
		return;
	while (backend != NULL && backend->users > 0)
		backend = TAILQ_PREV(backend, backend_list, entry);
	if (backend != NULL)
		close_backend(all, backend);
}

static struct backend *
open_backend(struct warehouses *all, struct arena *arena, const struct engine *engine,
    struct backend_request request, const char **error)
{
	struct arena *own = arena_new();
	struct backend *backend = ARENA_NEW(own, struct backend);

	*backend = (struct backend){ .arena = own, .engine = engine };
	fair_queue_init(&backend->queue, limits_of(all->common.options, "warehouse"));
	*error = database_credentials(own, request.database, all->secret_key, &request.credentials);
	if (*error != NULL || (backend->handle = engine->open(own, &request, error)) == NULL) {
		*error = arena_strdup(arena, *error);
		arena_free(own);
		return NULL;
	}
	backend->key = backend_key(own, request.database, request.catalog);
	make_room(all);
	all->backend_count++;
	backend->number = ++all->backends_opened;
	return backend;
}

static struct backend *
backend_for(struct warehouses *all, const struct engine *engine, const struct query_job *job,
    const char **error)
{
	struct backend_request request = all->common;
	struct backend *backend;
	struct str key;

	if (engine == &engine_superset)
		return &all->superset;
	request.database = &job->dataset->database;
	request.catalog = job->dataset->catalog;
	key = backend_key(task_arena(job->task), request.database, request.catalog);
	TAILQ_FOREACH (backend, &all->backends, entry)
		if (str_eq(backend->key, key))
			break;
	if (backend != NULL)
		TAILQ_REMOVE(&all->backends, backend, entry);
	else if ((backend = open_backend(all, task_arena(job->task), engine, request, error)) ==
	    NULL)
		return NULL;
	TAILQ_INSERT_HEAD(&all->backends, backend, entry);
	return backend;
}

static bool
has_superset(const struct plan *plan)
{
	return grant_user(plan->grant)->options->url != NULL;
}

static struct query_result
run_on(struct warehouses *all, struct task *task, const struct engine *engine,
    const struct dataset *dataset, const struct sql *sql)
{
	bool has_fallback =
	    engine != &engine_superset && sql->plan != NULL && has_superset(sql->plan);
	struct query_job job = { all->singleflight, all->common.options, task, dataset, sql,
		has_fallback, NULL };
	struct query_result result = { .error.code = ERROR_NEEDS_SUPERSET };
	struct backend *backend = backend_for(all, engine, &job, &result.error.for_log);

	if (backend == NULL)
		return result;
	job.backend = backend;
	backend->users++;
	result = query_job_run(&job);
	backend->users--;
	if (has_fallback && error_allows_fallback(result.error.code)) {
		result.driver_error = result.error.code;
		result.error.code = ERROR_NEEDS_SUPERSET;
	}
	return result;
}

/*
 * A server may not compare a column with text that its character set lacks, unless the text names
 * a collation.  As few texts as possible are given one: those past utf8mb3, Latin-1, then ASCII.
 */
static struct query_result
run_in_any_charset(
    struct warehouses *all, struct task *task, const struct engine *engine, const struct sql *sql)
{
	static const int32_t last_codes[] = { 0xFFFF, 0xFF, 0x7F };
	const struct dataset *dataset = grant_dataset(sql->grant);
	struct query_result result = run_on(all, task, engine, dataset, sql);

	for (size_t i = 0; i < nitems(last_codes) && result.driver_error == ERROR_UNSUPPORTED &&
	     engine->dialect != NULL && engine->dialect->collates_loosely;
	     i++) {
		struct plan *plan = ARENA_NEW(sql->arena, struct plan);
		const struct sql *next;

		*plan = *sql->plan;
		plan->exact_above = last_codes[i];
		next = query_build(plan, engine->dialect, sql->renderer);
		if (next->error.code == ERROR_NONE &&
		    !str_eq(buf_str(&next->text), buf_str(&sql->text)))
			result = run_on(all, task, engine, dataset, sql = next);
	}
	result.sql = engine->dialect != NULL ? sql : NULL;
	return result;
}

static struct query_result
run_plan(
    struct warehouses *all, struct task *task, const struct engine *engine, const struct plan *plan)
{
	struct renderer *renderer = ARENA_NEW(plan->arena, struct renderer);
	const struct sql *sql;

	*renderer = (struct renderer){ all->templates, task, all->passed };
	sql = query_build(plan, engine->dialect, renderer);
	if (dataset_fell_short(grant_dataset(plan->grant)))
		return query_error(ERROR_INTERRUPTED, "the call must start again");
	if (sql->error.code != ERROR_NONE)
		return (struct query_result){ .error = sql->error };
	if (sql->reads_target && plan_has_probe(plan))
		return query_error(ERROR_PROBE_UNSOUND, QUERY_UNSOUND);
	if (plan_wants_statement(plan) && engine->dialect != NULL)
		return query_statement(buf_str(&sql->text));
	return run_in_any_charset(all, task, engine, sql);
}

static struct query_result
run_sql(struct warehouses *all, struct task *task, const struct plan *plan)
{
	struct query_result result = query_error(ERROR_NEEDS_SUPERSET, "hooks is custom");
	const struct engine *engine = grant_user(plan->grant)->options->hooks == HOOKS_CUSTOM ?
	    NULL :
	    native_engine_for(all, task_arena(task), &grant_dataset(plan->grant)->database,
		&result.error.for_log);

	return engine != NULL ? run_plan(all, task, engine, plan) : result;
}

struct native_run {
	struct warehouses *all;
	struct task *task;
};

static struct query_result
run_statement(void *arg, const struct plan *plan)
{
	const struct native_run *run = arg;

	return run_sql(run->all, run->task, plan);
}

/* A list that has begun cannot change its route, and without Superset it keeps what it can. */
static struct query_result
run_list(struct warehouses *all, struct task *task, const struct plan *plan)
{
	struct query_result result = run_sql(all, task, plan);

	if (!has_superset(plan) || plan->offset > 0 || plan->values.after != NULL)
		return result;
	for (size_t i = 0; i < result.count; i++)
		if (result.cells[i].kind == CELL_OTHER)
			return query_error(ERROR_NEEDS_SUPERSET,
			    "a value is of a type that only Superset can spell");
	return result;
}

static struct query_result
run_natively(struct warehouses *all, struct task *task, const struct plan *plan)
{
	struct query_result result = query_error(
	    ERROR_NEEDS_SUPERSET, "facetd does not reproduce the query's post-processing");
	const struct table_query *table = &plan->table;
	struct table_runner runner = { run_statement, &(struct native_run){ all, task } };
	const char *unsure;
	struct post_steps steps;

	if (plan->kind == PLAN_VALUES)
		return run_list(all, task, plan);
	if (table->needs_superset != NULL)
		result.error.for_log = table->needs_superset;
	else if (post_read(plan->arena,
		     json_get(checked_sql_query(table->checked), "post_processing"),
		     !grant_user(plan->grant)->release->revises_charts, &steps))
		result = table_queries_run(runner, plan);
	if (result.error.code == ERROR_NONE &&
	    (unsure = post_apply(plan->arena, &steps, &result.table)) != NULL)
		return query_error(ERROR_NEEDS_SUPERSET, unsure);
	return result;
}

static void
log_result(const struct plan *plan, const struct query_result *result)
{
	const struct dataset *dataset = grant_dataset(plan->grant);
	bool is_handed_on = result->error.code == ERROR_NEEDS_SUPERSET;
	bool is_expected = (is_handed_on && result->driver_error == ERROR_NONE) ||
	    (plan->kind == PLAN_VALUES && plan->values.is_shortcut);

	if (result->error.code == ERROR_NONE || result->error.code == ERROR_INTERRUPTED ||
	    result->error.code == ERROR_OAUTH_REDIRECT || result->error.code == ERROR_INVALID ||
	    result->statement.ptr != NULL)
		return;
	log_at(is_expected ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARNING,
	    "%s dataset %" PRId64 " (%.*s) of database \"%.*s\": %s",
	    is_handed_on ? "only Superset can query" : "no values from", dataset->id,
	    STR_ARG(dataset->name), STR_ARG(dataset->database.name), result->error.for_log);
}

static struct query_result
conclude(struct task *task, const struct plan *plan, struct query_result result)
{
	if (result.error.code != ERROR_NONE && task_is_interrupted(task))
		result.error.code = ERROR_INTERRUPTED;
	if (result.error.code == ERROR_NEEDS_SUPERSET && !has_superset(plan))
		result.error.code = ERROR_NO_URL;
	if (result.error.code == ERROR_NO_CLOCK && has_superset(plan))
		result.error.code = ERROR_NEEDS_SUPERSET;
	if (error_lacks_url(result.error.code))
		result = query_error(result.error.code,
		    arena_printf(plan->arena, "%s; set url in [superset] to have Superset run it",
			result.error.for_log));
	log_result(plan, &result);
	return result;
}

struct query_result
warehouse_run(struct warehouses *all, struct task *task, const struct plan *plan)
{
	struct query_result native = { .error.code = ERROR_NEEDS_SUPERSET }, remote;

	if (!plan_is_granted(plan))
		return conclude(task, plan, query_error(ERROR_NOT_RUN, PLAN_NOT_GRANTED));
	if (plan->kind == PLAN_TABLE && plan->table.checked == NULL)
		return query_refused("The query's SQL has not been inspected.");
	if (plan->route != ROUTE_SUPERSET)
		native = conclude(task, plan, run_natively(all, task, plan));
	if (native.error.code != ERROR_NEEDS_SUPERSET || plan->route == ROUTE_NATIVE)
		return native;
	remote = conclude(task, plan, run_plan(all, task, &engine_superset, plan));
	if (!driver_error_stands(native.driver_error, &remote))
		return remote;
	native.error.code = native.driver_error;
	return native;
}

struct fair_queue *
warehouses_superset_queue(struct warehouses *all)
{
	return &all->superset.queue;
}

struct templates *
warehouses_templates(struct warehouses *all)
{
	return all->templates;
}

struct query_result
warehouse_ping(struct warehouses *all, struct task *task, const struct database *database)
{
	struct query_result result = { .error.code = ERROR_NEEDS_SUPERSET };
	const struct engine *engine =
	    native_engine_for(all, task_arena(task), database, &result.error.for_log);
	struct sql sql = driver_ping(task_arena(task));

	if (engine == NULL)
		return result;
	return run_on(all, task, engine, &(struct dataset){ .database = *database }, &sql);
}

const char *
warehouse_advise_index(struct warehouses *all, struct task *task, const struct plan *plan)
{
	const struct dataset *dataset = grant_dataset(plan->grant);
	struct sql sql = { .arena = plan->arena, .grant = plan->grant, .text.arena = plan->arena };
	struct query_result result;
	const struct engine *engine =
	    native_engine_for(all, plan->arena, &dataset->database, &result.error.for_log);

	if (engine == NULL || engine->index_advice == NULL || !engine->index_advice(&sql, plan))
		return NULL;
	result = run_on(all, task, engine, dataset, &sql);
	return result.count > 0 ? arena_cstr(plan->arena, result.cells[0].text) : NULL;
}
