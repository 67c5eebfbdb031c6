/*
 * libpq resolves names by blocking, and keeps no time while it connects in the
 * background.  So names are resolved here, and libpq is given one numeric
 * address at a time.
 */
#include <openssl/ssl.h>

#include "loop/resolve.h"
#include "pg/connect.h"

#define DEFAULT_TIMEOUT_S 5
#define MAX_TIMEOUT_S 3600

struct pg_connect_attempt {
	struct task *task;
	struct arena *arena;
	struct pg_login *login;
	int64_t timeout_ms;
	const char *cause;
};

static void
ignore_notice(void *arg UNUSED, const PGresult *notice UNUSED)
{
}

static const char *
handshake(struct pg_connect_attempt *a, PGconn *pg)
{
	PostgresPollingStatusType step = PGRES_POLLING_WRITING;
	int64_t until = clock_ms() + a->timeout_ms;

	while (step != PGRES_POLLING_OK) {
		short events = step == PGRES_POLLING_READING ? EV_READ : EV_WRITE;

		if (step == PGRES_POLLING_FAILED || PQstatus(pg) == CONNECTION_BAD)
			return pg_last_error(a->arena, pg);
		if (task_wait_fd(a->task, PQsocket(pg), events, until) != TASK_READY)
			return arena_printf(
			    a->arena, "no answer from %s, port %s", PQhost(pg), PQport(pg));
		step = PQconnectPoll(pg);
	}

	/* Otherwise the server would read quotes differently from the SQL inspector. */
	if (!str_is(str_from(PQparameterStatus(pg, "standard_conforming_strings")), "on"))
		return "the server must have standard_conforming_strings on";
	if (PQsetnonblocking(pg, 1) != 0 || !PQenterPipelineMode(pg))
		return pg_last_error(a->arena, pg);
	return NULL;
}

static PGconn *
try_address(struct pg_connect_attempt *a)
{
	PGconn *pg = must(PQconnectStartParams(a->login->keywords, a->login->values, 0));

	PQsetNoticeReceiver(pg, ignore_notice, NULL);
	if ((a->cause = handshake(a, pg)) == NULL)
		return pg;
	PQfinish(pg);
	return NULL;
}

static PGconn *
try_host(struct pg_connect_attempt *a)
{
	const char *host = pg_login_get(a->login, "host");
	const char *const *addresses;
	PGconn *pg = NULL;

	if (host == NULL || host[0] == '/' || host[0] == '@' ||
	    pg_login_get(a->login, "hostaddr") != NULL)
		return try_address(a);
	addresses = resolve_host(a->task, host, clock_ms() + a->timeout_ms, &a->cause);
	for (; *addresses != NULL && pg == NULL; addresses++) {
		pg_login_set(a->login, STR("hostaddr"), str_from(*addresses));
		pg = try_address(a);
	}
	return pg;
}

/* Take the next item of a comma list.  A single item serves for every host. */
static bool
take_item(struct pg_login *login, const char *keyword, struct str *list)
{
	struct str item, rest;
	bool more = str_cut(*list, ",", &item, &rest);

	pg_login_set(login, str_from(keyword), item);
	if (more)
		*list = rest;
	return more;
}

static void
set_default(struct pg_login *login, const char *keyword, const char *value)
{
	if (pg_login_get(login, keyword) == NULL)
		pg_login_set(login, str_from(keyword), str_from(value));
}

/*
 * A host that vanishes sends no reset, so its connections would hold their slots until each call
 * timed out.  The kernel gives them up after three seconds of silence, whether idle or awaiting an
 * answer.  A server that is merely slow still acknowledges.
 */
static void
enable_keepalive(struct pg_login *login)
{
	set_default(login, "keepalives_idle", "1");
	set_default(login, "keepalives_interval", "1");
	set_default(login, "tcp_user_timeout", "3000");
}

static int64_t
timeout_of(const struct pg_login *login)
{
	int64_t seconds;

	if (!str_to_int(str_from(pg_login_get(login, "connect_timeout")), &seconds) ||
	    seconds < 1 || seconds > MAX_TIMEOUT_S)
		seconds = DEFAULT_TIMEOUT_S;
	return seconds * 1000;
}

PGconn *
pg_connect(struct task *task, const struct pg_login *login, const char **error)
{
	struct arena *arena = task_arena(task);
	struct pg_connect_attempt a = { task, arena, pg_login_copy(arena, login), timeout_of(login),
		NULL };
	struct str hosts = str_from(pg_login_get(login, "host"));
	struct str addresses = str_from(pg_login_get(login, "hostaddr"));
	struct str ports = str_from(pg_login_get(login, "port"));
	PGconn *pg = NULL;

	if (pg_login_get(login, "service") != NULL) {
		*error = "service files are not read: give the host and database themselves";
		return NULL;
	}
	pg_login_set(a.login, STR("client_encoding"), STR("UTF8"));
	set_default(a.login, "fallback_application_name", PACKAGE_NAME);
	set_default(a.login, "gssencmode", "disable"); /* asking Kerberos would block */
	enable_keepalive(a.login);

	/* Without this, OpenSSL would ask the terminal for the password of a client key. */
	PQsetSSLKeyPassHook_OpenSSL(PQdefaultSSLKeyPassHook_OpenSSL);

	for (bool more = true; more && pg == NULL;) {
		more = take_item(a.login, "host", &hosts);
		more |= take_item(a.login, "hostaddr", &addresses);
		take_item(a.login, "port", &ports);
		pg = try_host(&a);
	}
	*error = a.cause;
	return pg;
}

const char *
pg_last_error(struct arena *arena, const PGconn *pg)
{
	struct str line, rest;

	str_cut(str_from(PQerrorMessage(pg)), "\n", &line, &rest);
	return line.len > 0 ? arena_cstr(arena, line) : "the connection was lost";
}

bool
pg_has_unread_record(PGconn *pg)
{
	const SSL *tls = PQsslStruct(pg, "OpenSSL");

	return tls != NULL && SSL_pending(tls) > 0;
}

bool
pg_send_statements(PGconn *pg, const char *const *statements)
{
	for (; *statements != NULL; statements++)
		if (!PQsendQueryParams(pg, *statements, 0, NULL, NULL, NULL, NULL, 0))
			return false;
	return PQpipelineSync(pg) && PQflush(pg) == 0;
}

bool
pg_discard_results(PGconn *pg, bool *is_pending)
{
	bool is_usable = PQconsumeInput(pg);

	while (is_usable && *is_pending && !PQisBusy(pg)) {
		PGresult *result = PQgetResult(pg);

		*is_pending = PQresultStatus(result) != PGRES_PIPELINE_SYNC;
		is_usable = PQstatus(pg) == CONNECTION_OK &&
		    (result == NULL || PQresultStatus(result) != PGRES_FATAL_ERROR);
		PQclear(result);
	}
	return is_usable;
}
