#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/runtime.h"

/* A server must not keep its clients waiting for a database that is stuck. */
#define PREFLIGHT_MS 2000

struct timed_task {
	void (*run)(struct task *, void *);
	void *arg;
	int64_t deadline;
};

struct preflight {
	struct configured_service *configured;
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

static void
adopt(struct runtime *rt, struct configured_service *configured)
{
	rt->configured = configured;
	rt->settings = configured->settings;
	rt->service = &configured->service;
	configured_service_adopt(configured);
}

bool
runtime_init(struct runtime *rt, const char *config_path, enum reactor_kind kind)
{
	struct configured_service *configured;
	const char *errors;

	*rt = (struct runtime){
		.arena = arena_new(), .config_path = config_path, .reactor = reactor_new(kind)
	};
	pg_login_ignore_environment();
	rt->http = http_client_new(rt->reactor);
	if ((configured = configured_service_new(
		 rt->reactor, rt->http, config_path, rt->arena, &errors)) == NULL) {
		fprintf(stderr, "%s\n", errors);
		return false;
	}
	adopt(rt, configured);
	return true;
}

void
runtime_fini(struct runtime *rt)
{
	task_cancel_all(rt->reactor);
	extensions_free(rt->extensions);
	mcp_server_free(rt->host.server);
	if (rt->service != NULL)
		service_release(rt->service);
	http_client_free(rt->http);
	reactor_free(rt->reactor);
	arena_free(rt->arena);
}

static void
serve_settings(struct runtime *rt)
{
	const struct settings *s = rt->settings;

	host_serve(&rt->host, rt->reactor, rt->service);
	if (rt->extensions != NULL)
		extensions_reload(rt->extensions, &s->tools, &s->extensions);
	else if (rt->service->has_extensions)
		rt->extensions = extensions_new(
		    rt->reactor, rt->http, rt->host.server, &s->tools, &s->extensions);
}

void
runtime_open_server(struct runtime *rt, int64_t timeout_ms)
{
	serve_settings(rt);
	if (rt->extensions != NULL)
		extensions_await(rt->extensions, timeout_ms);
}

void
runtime_switch(struct runtime *rt, struct configured_service *next)
{
	struct service *old = rt->service;

	adopt(rt, next);
	serve_settings(rt);
	if (old != rt->service)
		service_release(old);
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

const struct metadata *
runtime_try_metadata(
    struct task *task, const struct service *service, const char *user, enum site_size *size)
{
	struct metadata *m;

	task_set_deadline(task, clock_ms() + PREFLIGHT_MS);
	m = user != NULL ?
	    metadata_open(service->superset, task, &(struct identity){ .name = str_from(user) }) :
	    metadata_open_anonymous(service->superset, task);
	if (size != NULL)
		*size = search_site_size(m);
	metadata_close(m);
	m->error.for_log = arena_strdup(task_arena(task), m->error.for_log);
	return m;
}

static void
run_preflight(struct task *task, void *arg)
{
	struct preflight *p = arg;
	const struct metadata *m =
	    runtime_try_metadata(task, &p->configured->service, p->user, &p->configured->site_size);

	p->passed = m->error.code != ERROR_UNTRUSTED && m->error.code != ERROR_NO_USER;
	if (m->error.code == ERROR_NO_USER)
		complain("Superset has no active user \"%s\"", p->user);
	else if (m->error.code == ERROR_UNTRUSTED)
		complain("%s", m->error.for_log);
	else if (m->error.code != ERROR_NONE)
		log_warning("cannot read Superset's metadata yet: %s", m->error.for_log);
}

bool
runtime_preflight(struct runtime *rt, const char *user)
{
	struct preflight preflight = { .configured = rt->configured, .user = user };

	task_run(rt->reactor, run_preflight, &preflight);
	return preflight.passed;
}
