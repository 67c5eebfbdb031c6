#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <errmsg.h>
#include <openssl/err.h>

#include "engine/mysql/io.h"

/* A row is held whole, and none that is longer could be part of a result. */
#define PACKET_MAX_BYTES (2 * TABLE_MAX_BYTES)

/* The others ask a terminal, or send the password as it is. */
#define AUTH_PLUGINS "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519"

/* libmariadb exports this for tracing, and declares it in no header that it installs. */
int ma_pvio_register_callback(
    my_bool adds, void (*)(int is_write, MYSQL *, const unsigned char *, size_t));

/* The call that has the thread.  The library passes no argument of ours to its callbacks. */
static struct mysql_call {
	struct mysql_io *io;
	const struct mysql_login *login; /* from the start of a connection to its first write */
} current;

/* The process's environment, while hide_certificate_bundle() has replaced it. */
static char **real_environment;

/*
 * Given no authority, the library has OpenSSL parse the system's whole bundle for each connection,
 * even to verify nothing.  Only the environment can prevent that, and OpenSSL then looks up just
 * the issuer, in the system's folder.  Unlike setenv(), a swap is safe beside libcurl's threads.
 */
static void
hide_certificate_bundle(void)
{
	static char **stand_in;
	size_t count = 0;

	if (stand_in == NULL) {
		while (environ[count] != NULL)
			count++;
		stand_in = xcalloc(count + 2, sizeof(*stand_in));
		stand_in[0] = must(strdup("SSL_CERT_FILE=/dev/null"));
		memcpy(stand_in + 1, environ, count * sizeof(*stand_in));
	}
	real_environment = environ;
	environ = stand_in;
}

/* Call before any other task can run. */
static void
restore_environment(void)
{
	if (real_environment != NULL)
		environ = real_environment;
	real_environment = NULL;
}

static void
enter(struct mysql_call call)
{
	current = call;
	ERR_clear_error(); /* OpenSSL would blame this connection for another's errors */
}

static int
wait_for_socket(my_socket fd, my_bool is_read, int timeout UNUSED)
{
	struct mysql_call call = current;
	bool is_ready;

	restore_environment();
	is_ready = call.io->task != NULL &&
	    task_wait_fd(call.io->task, fd, is_read ? EV_READ : EV_WRITE, call.io->until) ==
		TASK_READY;
	enter(call);
	errno = is_ready ? 0 : ETIMEDOUT;
	return is_ready;
}

/* A host that vanishes sends no reset.  The kernel then gives it up after three seconds. */
static void
prepare_socket(int fd)
{
	const int second = 1, patience_ms = 3000;

	evutil_make_socket_nonblocking(fd);
	evutil_make_socket_closeonexec(fd);
	setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &second, sizeof(second));
	setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &second, sizeof(second));
	setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &patience_ms, sizeof(patience_ms));
}

static void
set_flag(MYSQL *handle, enum mysql_option option, bool is_on)
{
	const my_bool value = (my_bool)is_on;

	mysql_optionsv(handle, option, &value);
}

/* The first write answers the greeting, and is the last step before a TLS handshake. */
static void
on_transfer(int is_write, MYSQL *handle, const unsigned char *bytes UNUSED, size_t length UNUSED)
{
	const struct mysql_login *login = current.login;

	if (login == NULL || !is_write)
		return;
	current.login = NULL;
	current.io->until = clock_ms() + login->timeout_ms;
	prepare_socket(mysql_get_socket(handle));
	set_flag(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, login->tls == TLS_VERIFY_IDENTITY);
	if (login->tls != TLS_VERIFY_IDENTITY || getenv("SSL_CERT_FILE") == NULL)
		hide_certificate_bundle();

	/* The library was given an address, lest it block on a name; a certificate has the name. */
	if (login->host != NULL) {
		free(handle->host);
		handle->host = must(strdup(login->host));
	}
}

static void
set_tls(MYSQL *handle, const struct mysql_login *login)
{
	/* Only with this does the library keep the password from a server that offers no TLS. */
	set_flag(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, login->tls >= TLS_REQUIRED);
	set_flag(handle, MYSQL_OPT_SSL_ENFORCE, login->tls != TLS_DISABLED);
	if (login->tls == TLS_DISABLED)
		return;
	mysql_ssl_set(handle, login->key, login->cert, login->ca, login->capath, login->cipher);

	/* Without this, OpenSSL would ask the terminal for the password of a client key. */
	mysql_optionsv(handle, MARIADB_OPT_TLS_PASSPHRASE, "-");
}

bool
mysql_io_connect(
    struct mysql_io *io, const struct mysql_login *login, const char *address, const char *database)
{
	static bool has_callback;
	const unsigned protocol = address != NULL ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET;
	const unsigned off = 0;
	const size_t packet_max = PACKET_MAX_BYTES;
	MYSQL *handle = io->handle = must(mysql_init(NULL));
	bool is_connected;

	if (!has_callback)
		has_callback = ma_pvio_register_callback(true, on_transfer) == 0;
	mysql_optionsv(handle, MARIADB_OPT_IO_WAIT, wait_for_socket);
	mysql_optionsv(handle, MARIADB_OPT_RESTRICTED_AUTH, AUTH_PLUGINS);
	mysql_optionsv(handle, MYSQL_OPT_PROTOCOL, &protocol);
	mysql_optionsv(handle, MYSQL_OPT_LOCAL_INFILE, &off);
	mysql_optionsv(handle, MYSQL_OPT_MAX_ALLOWED_PACKET, &packet_max);
	mysql_optionsv(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
	mysql_optionsv(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", PACKAGE_NAME);
	set_tls(handle, login);

	/* With no password at all, the library would send the one in MYSQL_PWD. */
	enter((struct mysql_call){ io, login });
	is_connected = mysql_real_connect(handle, address != NULL ? address : "localhost",
			   login->user, login->password != NULL ? login->password : "", database,
			   (unsigned)login->port, login->socket, 0) != NULL;
	restore_environment();
	return is_connected;
}

bool
mysql_io_reset(struct mysql_io *io)
{
	enter((struct mysql_call){ .io = io });
	return mysql_reset_connection(io->handle) == 0;
}

bool
mysql_io_select_database(struct mysql_io *io, const char *database)
{
	enter((struct mysql_call){ .io = io });
	return mysql_select_db(io->handle, database) == 0;
}

bool
mysql_io_query(struct mysql_io *io, struct str text)
{
	enter((struct mysql_call){ .io = io });
	return mysql_real_query(io->handle, text.ptr, text.len) == 0;
}

static void
set_cork(MYSQL *handle, int is_on)
{
	setsockopt(mysql_get_socket(handle), IPPROTO_TCP, TCP_CORK, &is_on, sizeof(is_on));
}

/* Packets are numbered from the start of each command, and the library counts only the last. */
bool
mysql_io_query_then_reset(struct mysql_io *io, struct str text, struct str settings)
{
	MYSQL *handle = io->handle;
	unsigned first_packet;

	enter((struct mysql_call){ .io = io });
	set_cork(handle, 1);
	if (mysql_send_query(handle, text.ptr, text.len) != 0)
		return false;
	first_packet = handle->net.pkt_nr;
	if (handle->methods->db_command(handle, COM_RESET_CONNECTION, NULL, 0, true, NULL) != 0 ||
	    mysql_send_query(handle, settings.ptr, settings.len) != 0)
		return false;
	set_cork(handle, 0);
	io->unread_answers = 2;
	handle->net.pkt_nr = first_packet;
	return mysql_read_query_result(handle) == 0;
}

bool
mysql_io_finish_reset(struct mysql_io *io)
{
	MYSQL *handle = io->handle;

	for (; io->unread_answers > 0; io->unread_answers--) {
		enter((struct mysql_call){ .io = io });
		handle->net.pkt_nr = 1;
		if (handle->net.pvio == NULL || mysql_read_query_result(handle) != 0 ||
		    mysql_field_count(handle) != 0)
			return false;
	}
	return true;
}

MYSQL_ROW
mysql_io_fetch_row(struct mysql_io *io, MYSQL_RES *rows)
{
	current = (struct mysql_call){ .io = io };
	return mysql_fetch_row(rows);
}

void
mysql_io_free_result(struct mysql_io *io, MYSQL_RES *rows)
{
	struct mysql_io detached = { .handle = io->handle };

	/* The library would read the rest. */
	if (io->handle->status != MYSQL_STATUS_READY)
		shutdown(mysql_get_socket(io->handle), SHUT_RDWR);
	enter((struct mysql_call){ .io = &detached });
	mysql_free_result(rows);
	current.io = NULL;
}

void
mysql_io_close(struct mysql_io *io)
{
	io->task = NULL;

	/* With input unread, the kernel would abort the connection, which a server logs. */
	if (mysql_errno(io->handle) < CR_MIN_ERROR)
		mysql_io_finish_reset(io);
	enter((struct mysql_call){ .io = io });
	mysql_close(io->handle);
	io->handle = NULL;
	ERR_clear_error();
}
