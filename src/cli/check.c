#include <stdio.h>
#include <stdlib.h>

#include "cli/check.h"
#include "cli/command.h"
#include "engine/engine.h"
#include "service/registry.h"
#include "superset/api/api.h"
#include "superset/model/saved_queries.h"
#include "superset/store/secret.h"
#include "superset/write/history.h"
#include "superset/write/privileges.h"

#define GRANT_ADVICE "As the tables' owner, run role.sql with psql; see FILES in facetd(8)."

void
check_report(struct check *check, enum check_result result, const char *format, ...)
{
	static const char *const labels[] = { [PASS] = "ok", [NOTE] = "note", [FAIL] = "FAIL" };
	va_list args;

	check->failures += result == FAIL;
	printf("%-5s ", labels[result]);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

void
check_advise(const char *advice)
{
	printf("      %s\n", advice);
}

static void
check_settings(struct check *check)
{
	const struct settings *s = check->runtime->settings;

	check_sign_in(check);
	if (s->auth.guest_secret.len > 0 && check->features.embedded != FEATURE_ON)
		check_report(check, NOTE,
		    "features: guest tokens are refused, as EMBEDDED_SUPERSET is not known to be on");
	if (s->superset.hooks == HOOKS_CUSTOM && s->superset.url == NULL)
		check_report(check, FAIL,
		    "hooks = custom: Superset must decide all access, so set url in [superset]");
	if (check->needs_features && check->features.templates == FEATURE_UNSTATED)
		check_report(check, NOTE,
		    "features: name ENABLE_TEMPLATE_PROCESSING or -ENABLE_TEMPLATE_PROCESSING, or SQL"
		    " with braces is refused");
}

static const char *
metadata_advice(const struct metadata *m)
{
	struct str sqlstate = str_from(m->session.sqlstate);

	if (m->error.code == ERROR_UNTRUSTED)
		return m->user.release == NULL ?
		    "facetd knows the schemas of Superset 4.1, 5.0, 6.0 and 6.1." :
		    "Point `metadata` at the primary, or set allow_standby if a lag is acceptable.";
	if (str_is(sqlstate, SQLSTATE_NO_TABLE))
		return "This is not Superset's database. Correct the name in `metadata`, or its role's search_path.";
	if (str_is(sqlstate, SQLSTATE_NO_PRIVILEGE))
		return GRANT_ADVICE;
	return "Start the server, or correct `metadata` and `metadata_password_file` in [superset].";
}

static void
check_release(struct check *check, const struct release *release)
{
	const struct features *features = &check->features;
	const struct traits *has = &release->traits;

	if (release->name != NULL)
		check_report(check, PASS, "metadata database: Superset %s, revision %.*s",
		    release->name, STR_ARG(release->revision));
	else
		check_report(check, NOTE,
		    "metadata database: revision %.*s is not known, and is served by accept_revision",
		    STR_ARG(release->revision));
	if (check->needs_features && !has->subjects && features->dashboard_rbac == FEATURE_UNSTATED)
		check_report(check, NOTE,
		    "features: name DASHBOARD_RBAC or -DASHBOARD_RBAC, or access that depends on it is refused");
	if (has->subjects && features->viewers != FEATURE_OFF &&
	    features->promiscuous_viewers == FEATURE_UNSTATED)
		check_report(check, NOTE,
		    "features: name ENABLE_VIEWERS and VIEWER_PROMISCUOUS_MODE, or viewers need a grant on the data");
	if (check->needs_features &&
	    (has->trashed_dashboards || has->trashed_charts || has->trashed_datasets) &&
	    features->soft_delete == FEATURE_UNSTATED)
		check_report(check, NOTE,
		    "features: name SOFT_DELETE or -SOFT_DELETE, or access that depends on it is refused");
}

/* The enabled tools that write at those levels, as "a, b". */
static struct str
tools_that(const struct check *check, struct arena *arena, enum writes least, enum writes most)
{
	const struct tool_options *options = &check->runtime->settings->tools;
	struct buf names = { .arena = arena };
	const struct tool *tool;

	for (size_t position = 0; (tool = tool_registry_next(options, &position)) != NULL;)
		if (tool->writes >= least && tool->writes <= most)
			buf_join(&names, ", ", "%s", tool->name);
	return buf_str(&names);
}

static void
check_writing_objects(struct check *check, struct metadata *m)
{
	enum writes lacked = m->may_write < WRITES_OBJECTS ? WRITES_OBJECTS : m->may_write + 1;
	struct str listed = tools_that(check, m->arena, WRITES_OBJECTS, m->may_write);
	struct str left_out = tools_that(check, m->arena, lacked, WRITES_DATASETS);
	bool can_fail = listed.len > 0 && privileges_missing_grants(m, m->may_write).len > 0;
	struct str grants = privileges_missing_grants(m, WRITES_DATASETS), line;

	if (m->error.code != ERROR_NONE)
		check_report(check, FAIL, "metadata role: %s", m->error.for_log);
	else if (can_fail)
		check_report(check, FAIL,
		    "metadata role: these are listed, but can fail for want of a privilege: %s",
		    listed.ptr);
	else if (listed.len > 0)
		check_report(check, PASS, "metadata role: may change charts and dashboards");
	if (left_out.len > 0)
		check_report(
		    check, NOTE, "metadata role: its privileges leave out %s", left_out.ptr);
	if (grants.len == 0 || (!can_fail && left_out.len == 0))
		return;
	check_advise("For these tools, run as the owner:");
	while (str_next_word(&grants, "\n", &line))
		check_advise(arena_cstr(m->arena, line));
}

static void
check_history(struct check *check, const struct metadata *m)
{
	if (m->keeps_history) {
		check_report(check, PASS, "history: each change is kept for %d days", HISTORY_DAYS);
		return;
	}
	check_report(check, NOTE, "history is off, so no change can be listed or undone");
	check_advise("Run `facetd migrate`, which makes the table facetd.history.");
}

static void
check_writing(struct check *check, struct metadata *m)
{
	struct str for_links = tools_that(check, m->arena, WRITES_LINKS, WRITES_LINKS);
	struct str for_objects = tools_that(check, m->arena, WRITES_OBJECTS, WRITES_DATASETS);

	if (m->may_write >= WRITES_LINKS) {
		check_report(check, PASS, "metadata role: may store permalinks");
	} else if (for_links.len + for_objects.len > 0) {
		check_report(check, NOTE,
		    "metadata role: may not store permalinks, so no tool that writes is listed%s%s",
		    for_links.len > 0 ? ", not even " : "", for_links.ptr);
		check_advise(
		    "To offer them: GRANT INSERT, UPDATE ON key_value and USAGE ON key_value_id_seq to facetd's role.");
	}
	if (for_objects.len > 0)
		check_writing_objects(check, m);
	if (for_objects.len > 0 && m->may_write >= WRITES_OBJECTS)
		check_history(check, m);
}

static void
check_saved_queries(struct check *check, struct metadata *m)
{
	if (saved_queries_are_readable(m) || m->error.code != ERROR_NONE)
		return;
	check_report(check, NOTE,
	    "metadata role: may not read saved_query, so list_saved_queries and"
	    " get_saved_query_info refuse");
	check_advise("To allow them, run role.sql again.");
}

static bool
check_metadata(struct check *check, struct metadata *m, struct database **databases, size_t *count)
{
	struct str unreadable =
	    m->error.code == ERROR_NONE ? metadata_unreadable_tables(m) : STR_NONE;

	if (unreadable.len > 0) {
		check_report(check, FAIL, "metadata database: no SELECT privilege on %.*s",
		    STR_ARG(unreadable));
		check_advise(GRANT_ADVICE);
		return false;
	}
	if (m->error.code != ERROR_NONE || !database_list(m, databases, count)) {
		check_report(check, FAIL, "metadata database: %s", m->error.for_log);
		check_advise(metadata_advice(m));
		return false;
	}
	check_release(check, m->user.release);
	check_writing(check, m);
	check_saved_queries(check, m);
	check_speedup(check, m);
	return true;
}

static bool
check_secret_key(
    struct check *check, struct arena *arena, const struct database *databases, size_t count)
{
	struct str key = check->runtime->settings->superset.secret_key;
	size_t tried = 0, opened = 0;

	for (size_t i = 0; i < count; i++) {
		const struct str stored[] = { databases[i].password, databases[i].encrypted_extra };
		struct str plain;

		for (size_t j = 0; j < nitems(stored); j++) {
			tried += stored[j].len > 0;
			opened += secret_decrypt(arena, key, stored[j], &plain);
		}
	}
	if (tried == 0) {
		check_report(check, NOTE, "secret key: Superset has stored no secret to try it on");
	} else if (opened > 0) {
		check_report(check, PASS, "secret key: decrypts Superset's stored secrets");
	} else if (check->runtime->settings->superset.hooks == HOOKS_CUSTOM) {
		check_report(check, NOTE,
		    "secret key: does not decrypt Superset's stored secrets, which only Superset needs");
	} else {
		check_report(check, FAIL, "secret key: does not decrypt Superset's stored secrets");
		check_advise(
		    "secret_key_file must hold the SECRET_KEY of superset_config.py, without quotes.");
	}
	return tried == 0 || opened > 0;
}

static void
check_warehouse(struct check *check, struct task *task, const struct database *database)
{
	const struct superset_options options =
	    effective_now(superset_effective(check->runtime->service->superset));
	struct query_result ping;

	task_set_deadline(task, clock_ms() + check->runtime->settings->tools.call_timeout * 1000);
	ping = warehouse_ping(check->runtime->service->warehouses, task, database);
	if (ping.error.code == ERROR_NONE && options.time_zone == NULL &&
	    engine_of(database)->needs_time_zone)
		ping = query_error(ERROR_NEEDS_SUPERSET,
		    arena_printf(task_arena(task), "%s's own driver needs time_zone in [superset]",
			engine_of(database)->name));
	if (ping.error.code == ERROR_NONE) {
		check_report(check, PASS, "database \"%.*s\": signed in", STR_ARG(database->name));
	} else if (ping.error.code == ERROR_NEEDS_SUPERSET) {
		check_report(check, NOTE, "database \"%.*s\": its filters %s: %s",
		    STR_ARG(database->name),
		    options.url != NULL ? "go through Superset" : "get no values until url is set",
		    ping.error.for_log);
	} else {
		check_report(check, FAIL, "database \"%.*s\": %s", STR_ARG(database->name),
		    ping.error.for_log);
		check_advise(
		    "This machine must reach it by the address and login that Superset has stored.");
		if (options.url != NULL && error_allows_fallback(ping.driver_error))
			check_advise(
			    "Until then Superset runs its queries. If that is intended, list it in through_superset.");
	}
}

/* A typo, or a renamed database, would leave its queries to facetd. */
static void
check_routed_names(struct check *check, const struct database *databases, size_t count)
{
	const char *const *name = check->runtime->settings->warehouse.through_superset;

	for (; name != NULL && *name != NULL; name++) {
		size_t i = 0;

		while (i < count && !str_is(databases[i].name, *name))
			i++;
		if (i == count)
			check_report(check, FAIL,
			    "through_superset: Superset has no database named \"%s\"", *name);
	}
}

static void
check_databases(struct task *task, void *arg)
{
	struct check *check = arg;
	struct metadata *m = metadata_open_anonymous(check->runtime->service->superset, task);
	struct database *databases = NULL;
	size_t count = 0;
	bool readable = check_metadata(check, m, &databases, &count);

	metadata_close(m);
	if (readable)
		check_routed_names(check, databases, count);
	if (!readable || !check_secret_key(check, m->arena, databases, count))
		return;
	for (size_t i = 0; i < count && m->user.options->hooks == HOOKS_NONE; i++)
		check_warehouse(check, task, &databases[i]);
}

/* Superset tells a token that it cannot verify from one for a user whom it does not have. */
static void
check_api(struct task *task, void *arg)
{
	struct check *check = arg;
	const struct superset_options *options = &check->runtime->settings->superset;
	struct api api = { check->runtime->http, task, task_arena(task),
		&(struct user){ .id = STR("0"), .options = options } };
	struct api_reply reply = api_call(&api, "dashboard/0", NULL);
	enum check_result if_down = options->hooks == HOOKS_CUSTOM ? FAIL : NOTE;

	if (reply.http_status == 0)
		check_report(check, if_down,
		    "API: no answer, so what needs Superset gets no values: %s",
		    reply.error.for_log);
	else if (reply.http_status == 422 || reply.http_status / 100 == 3)
		check_report(check, FAIL, "API: %s", reply.error.for_log);
	else
		check_report(check, PASS, "API: Superset answers at %s", options->url);
}

static void
check_templates(struct task *task, void *arg)
{
	struct check *check = arg;
	struct arena *arena = task_arena(task);
	struct template_job job = { .text = STR("{{ 6 * 7 }}"),
		.context = json_literal(arena,
		    "{\"variables\":{},\"user\":{},\"url_params\":{},\"filters\":[],"
		    "\"time_range\":null}") };
	struct rendering rendering =
	    template_render(check->runtime->configured->templates, task, arena, &job);

	if (rendering.error.for_log == NULL) {
		check_report(check, PASS, "templates: a confined worker renders Jinja");
	} else {
		check_report(check, FAIL, "templates: %s", rendering.error.for_log);
		check_advise(
		    "Install python3-jinja2, or set `python` in [templates] to one that has Jinja2.");
	}
}

static int
run(struct runtime *rt, const struct invocation *in)
{
	struct check check = { .runtime = rt };

	check_report(&check, PASS, "configuration: %s", rt->settings->sources);
	check_superset_settings(&check);
	check_readable(&check, in->operand_count > 0 ? in->operands[0] : NULL);
	check_settings(&check);
	check_tls(&check);
	runtime_run_task(rt, check_databases, &check);
	if (rt->settings->superset.url != NULL)
		runtime_run_task(rt, check_api, &check);
	if (check.features.templates == FEATURE_ON && rt->settings->superset.hooks == HOOKS_NONE)
		runtime_run_task(rt, check_templates, &check);
	if (rt->service->has_extensions)
		check_extensions(&check);
	return check.failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command command_check = {
	.name = "check",
	.synopsis = " [ACCOUNT]",
	.summary = "Test the configuration, the connections, the secret key and the schema.",
	.max_operands = 1,
	.run = run,
};
