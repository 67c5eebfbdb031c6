#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cli/runtime.h"
#include "core/log.h"
#include "tools/host.h"

/* A server must not keep its clients waiting for a database that is stuck. */
#define PREFLIGHT_MS 2000

struct timed_task {
	void (*run)(struct task *, void *);
	void *arg;
	int64_t deadline;
};

struct preflight {
	struct superset *superset;
	const char *user;
	bool passed;
};

int
complain(const char *format, ...)
{
	va_list args;

	fputs(PACKAGE_NAME ": ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	return EXIT_FAILURE;
}

bool
runtime_init(struct runtime *rt, const char *config_path, enum reactor_kind kind)
{
	struct settings *settings;
	const char *cause;

	*rt = (struct runtime){ .arena = arena_new() };
	if ((settings = rt->settings = settings_load(rt->arena, config_path, &cause)) == NULL) {
		fprintf(stderr, "%.*s\n", STR_ARG(str_trim(str_from(cause), "\n")));
		return false;
	}
	log_set_level((enum log_level)settings->log_level);
	pg_login_ignore_environment();
	if (settings->superset.time_zone != NULL)
		setenv("TZ", settings->superset.time_zone, 1);
	tzset();

	rt->reactor = reactor_new(kind);
	rt->http = http_client_new(rt->reactor);
	rt->templates = templates_new(rt->reactor, &settings->templates);
	rt->service = (struct service){
		.options = &settings->tools,
		.auth = auth_new(rt->arena, &settings->auth,
		    &(struct provider_link){ http_fetch, rt->http }, &cause),
		.superset = superset_new(rt->reactor, rt->http, &settings->superset),
		.warehouses = warehouses_new(rt->reactor, rt->http, &settings->warehouse,
		    settings->superset.secret_key, rt->templates),
		.admits_guests = settings->superset.features.embedded == FEATURE_ON,
		.has_extensions = extension_options_name_any(&settings->extensions),
		.started_ms = clock_ms(),
	};
	if (rt->service.auth == NULL)
		complain("%s: [auth]: %s", config_path, cause);
	if (rt->service.superset == NULL)
		complain("%s: [superset] metadata is not a PostgreSQL connection; write it as"
			 " postgresql://USER@HOST:PORT/DATABASE, without SQLAlchemy's +psycopg2",
		    config_path);
	return rt->service.auth != NULL && rt->service.superset != NULL;
}

void
runtime_fini(struct runtime *rt)
{
	if (rt->reactor != NULL)
		task_cancel_all(rt->reactor);
	if (rt->hangup != NULL)
		event_free(rt->hangup);
	extensions_free(rt->extensions);
	mcp_server_free(rt->server);
	warehouses_free(rt->service.warehouses);
	templates_free(rt->templates);
	superset_free(rt->service.superset);
	http_client_free(rt->http);
	reactor_free(rt->reactor);
	arena_free(rt->arena);
}

void
runtime_open_server(struct runtime *rt, int64_t patience_ms)
{
	rt->server = host_new(rt->reactor, rt->arena, &rt->service);
	if (!rt->service.has_extensions)
		return;
	rt->extensions = extensions_new(
	    rt->reactor, rt->http, rt->server, rt->service.options, &rt->settings->extensions);
	extensions_await(rt->extensions, patience_ms);
}

static void
on_hangup(evutil_socket_t number UNUSED, short what UNUSED, void *arg)
{
	struct runtime *rt = arg;

	log_info("reloading");
	if (rt->extensions != NULL)
		extensions_reload(rt->extensions);
}

void
runtime_reload_on_signal(struct runtime *rt)
{
	rt->hangup = must(evsignal_new(rt->reactor->base, SIGHUP, on_hangup, rt));
	evsignal_add(rt->hangup, NULL);
}

static void
run_timed(struct task *task, void *arg)
{
	const struct timed_task *timed = arg;

	task_set_deadline(task, timed->deadline);
	timed->run(task, timed->arg);
}

void
runtime_run_task(struct runtime *rt, void (*run)(struct task *, void *), void *arg)
{
	task_run(rt->reactor, run_timed,
	    &(struct timed_task){ run, arg, clock_ms() + rt->settings->tools.call_timeout * 1000 });
}

static void
run_preflight(struct task *task, void *arg)
{
	struct preflight *p = arg;
	struct metadata *m;

	task_set_deadline(task, clock_ms() + PREFLIGHT_MS);
	m = p->user != NULL ?
	    metadata_open(p->superset, task, &(struct identity){ .name = str_from(p->user) }) :
	    metadata_open_anonymous(p->superset, task);
	metadata_close(m);
	p->passed = m->status != METADATA_UNTRUSTED && m->status != METADATA_NO_USER;
	if (m->status == METADATA_NO_USER)
		complain("Superset has no active user \"%s\"", p->user);
	else if (m->status == METADATA_UNTRUSTED)
		complain("%s", m->cause);
	else if (m->status != METADATA_OK)
		log_warning("cannot read Superset's metadata yet: %s", m->cause);
}

bool
runtime_preflight(struct runtime *rt, const char *user)
{
	struct preflight preflight = { .superset = rt->service.superset, .user = user };

	task_run(rt->reactor, run_preflight, &preflight);
	return preflight.passed;
}
