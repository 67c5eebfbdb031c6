#include <sys/mman.h>
#include <unistd.h>

#include "engine/postgres/login.h"

/* Engine parameters that cannot change what a query returns. */
static const char *const harmless_params[] = { "client_encoding", "echo", "echo_pool",
	"isolation_level", "max_overflow", "pool_pre_ping", "pool_recycle", "pool_size",
	"pool_timeout", "pool_use_lifo", NULL };

/* libpq knows no "+driver" in a scheme, and no "+" for a space in a query. */
static const char *
libpq_uri(struct arena *arena, struct str uri)
{
	struct buf out = { .arena = arena };
	struct str scheme, rest, place, query;

	str_cut(uri, "://", &scheme, &rest);
	buf_puts(&out, "postgresql://");
	if (str_cut(rest, "?", &place, &query))
		place.len++;
	buf_add(&out, place);
	for (size_t i = 0; i < query.len; i++)
		buf_add(&out, query.ptr[i] == '+' ? STR("%20") : str_slice(query, i, i + 1));
	return out.data;
}

static const char *
apply_engine_params(struct pg_login *login, const struct json *params)
{
	JSON_FOREACH (param, params)
		if (!str_is(param->key, "connect_args") &&
		    str_index(param->key, harmless_params) < 0)
			return arena_printf(login->arena,
			    "facetd does not know the effect of the engine parameter \"%.*s\"",
			    STR_ARG(param->key));
	JSON_FOREACH (option, json_get(params, "connect_args"))
		if (!(json_is(option->value, JSON_STRING) || json_is(option->value, JSON_NUMBER)) ||
		    !pg_login_set(login, option->key, json_scalar_text(option->value)))
			return arena_printf(login->arena, "libpq does not take the option \"%.*s\"",
			    STR_ARG(option->key));
	return NULL;
}

static void
close_fd(void *fd)
{
	close(*(int *)fd);
}

/* libpq reads a certificate only from a file; this one never touches a disk. */
static const char *
apply_server_cert(struct pg_login *login, struct str pem)
{
	int *fd = ARENA_NEW(login->arena, int);

	if ((*fd = memfd_create("server-cert", MFD_CLOEXEC)) >= 0)
		arena_defer(login->arena, close_fd, fd);
	if (*fd < 0 || write(*fd, pem.ptr, pem.len) != (ssize_t)pem.len)
		return "its server certificate cannot be handed to libpq";
	pg_login_set(login, STR("sslrootcert"), str_printf(login->arena, "/proc/self/fd/%d", *fd));
	return NULL;
}

struct pg_login *
postgres_login(struct arena *arena, const struct backend_request *request, const char **cause)
{
	const struct credentials *credentials = &request->credentials;
	struct pg_login *login = pg_login_parse(arena, libpq_uri(arena, request->database->uri));

	if (login == NULL ||
	    (credentials->password.len > 0 &&
		!pg_login_set(login, STR("password"), credentials->password))) {
		*cause = "libpq cannot read its URI or its password";
		return NULL;
	}
	if (request->catalog.len > 0)
		pg_login_set(login, STR("dbname"), request->catalog);

	/* As in Superset, only connect_args can ask for less of a stored certificate; the URI
	 * cannot. */
	if (credentials->server_cert.len > 0)
		pg_login_set(login, STR("sslmode"), STR("verify-full"));
	*cause = apply_engine_params(login, credentials->engine_params);
	if (*cause == NULL && credentials->server_cert.len > 0)
		*cause = apply_server_cert(login, credentials->server_cert);

	/* The daemon's own ~/.pgpass and client certificate are not for a host that Superset names.
	 */
	pg_login_set(login, STR("passfile"), STR("/nonexistent"));
	if (pg_login_get(login, "sslcert") == NULL)
		pg_login_set(login, STR("sslcert"), STR("/nonexistent"));
	return *cause == NULL ? login : NULL;
}
