#include "cli/setup/logins.h"
#include "base/buf.h"
#include "base/url.h"

#define HOST_BYTES STR_LETTERS STR_DIGITS "._-"

static void
set(struct pg_login *login, const char *keyword, const char *value)
{
	pg_login_set(login, str_from(keyword), str_from(value));
}

bool
login_move(struct pg_login *login, const char *address)
{
	struct str text = str_from(address), host = text;
	int port = -1;

	if (address[0] != '/') {
		host = url_host(text, &port);
		if (!str_is_made_of(arena_cstr(login->arena, host), HOST_BYTES ":") ||
		    (port <= 0 && host.len + (address[0] == '[' ? 2 : 0) != text.len))
			return false;
	}
	pg_login_set(login, STR("host"), host);
	set(login, "hostaddr", NULL);
	if (port > 0)
		set(login, "port", arena_printf(login->arena, "%d", port));
	return true;
}

struct pg_login *
login_as(const struct pg_login *login, const char *user)
{
	static const char *const personal[] = { "password", "passfile", "sslcert", "sslkey",
		"sslpassword", "application_name" };
	struct pg_login *other = pg_login_copy(login->arena, login);

	/* libpq names the database after the user, unless it is told another. */
	if (pg_login_get(login, "dbname") == NULL)
		set(other, "dbname", pg_login_get(login, "user"));
	for (size_t i = 0; i < nitems(personal); i++)
		set(other, personal[i], NULL);
	set(other, "user", user);
	return other;
}

struct pg_login *
login_as_local_superuser(const struct pg_login *login)
{
	struct pg_login *local = login_as(login, "postgres");

	if (!str_starts(str_from(pg_login_get(login, "host")), "/"))
		set(local, "host", NULL);
	set(local, "hostaddr", NULL);
	return local;
}

const char *
login_amend(struct pg_login *login, const char *text)
{
	const struct pg_login *given;

	if (text[0] != '\0' && strpbrk(text, "=:/") == NULL) {
		set(login, "user", text);
		return NULL;
	}
	if (text[0] == '\0' || (given = pg_login_parse(login->arena, text)) == NULL)
		return "takes a user's name, or a URI such as postgresql://USER@HOST:PORT";
	if (pg_login_get(given, "password") != NULL || pg_login_get(given, "sslpassword") != NULL)
		return "must hold no password, since other users can see a command line; "
		       "use --admin-password-file, or let setup ask";
	if (pg_login_get(given, "host") != NULL)
		set(login, "hostaddr", NULL);
	for (size_t i = 0; given->keywords[i] != NULL; i++)
		if (given->values[i] != NULL)
			set(login, given->keywords[i], given->values[i]);
	return NULL;
}

const char *
login_unsafe_option(const struct pg_login *login)
{
	static const char *const safe[] = { "application_name", "channel_binding",
		"client_encoding", "connect_timeout", "dbname", "fallback_application_name",
		"gssencmode", "host", "hostaddr", "keepalives", "keepalives_count",
		"keepalives_idle", "keepalives_interval", "krbsrvname", "load_balance_hosts",
		"options", "password", "port", "require_auth", "requirepeer",
		"ssl_max_protocol_version", "ssl_min_protocol_version", "sslcompression", "sslcrl",
		"sslcrldir", "sslmode", "sslnegotiation", "sslrootcert", "sslsni",
		"target_session_attrs", "tcp_user_timeout", "user", NULL };

	for (size_t i = 0; login->keywords[i] != NULL; i++)
		if (login->values[i] != NULL && str_index(str_from(login->keywords[i]), safe) < 0)
			return login->keywords[i];
	return NULL;
}

static void
add_encoded(struct buf *out, const char *before, const char *text)
{
	buf_printf(out, "%s%s", before, url_encode(out->arena, str_from(text)));
}

const char *
login_uri(const struct pg_login *login)
{
	const char *host = pg_login_get(login, "host"), *port = pg_login_get(login, "port");
	const char *mark = "?";
	bool is_plain = host != NULL && str_is_made_of(host, HOST_BYTES) &&
	    (port == NULL || str_is_made_of(port, STR_DIGITS));
	struct buf out = { .arena = login->arena };

	add_encoded(&out, "postgresql://", pg_login_get(login, "user"));
	buf_printf(&out, "@%s", is_plain ? host : "");
	if (is_plain && port != NULL)
		buf_printf(&out, ":%s", port);
	add_encoded(&out, "/", pg_login_get(login, "dbname"));
	for (size_t i = 0; login->keywords[i] != NULL; i++) {
		struct str keyword = str_from(login->keywords[i]);

		if (login->values[i] == NULL ||
		    str_index(keyword, WORDS("user", "dbname", "password", "sslpassword")) >= 0 ||
		    (is_plain && str_index(keyword, WORDS("host", "port")) >= 0))
			continue;
		add_encoded(
		    &out, arena_printf(out.arena, "%s%s=", mark, keyword.ptr), login->values[i]);
		mark = "&";
	}
	return buf_str(&out).ptr;
}
