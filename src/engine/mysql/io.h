/*
 * The calls of libmariadb that touch the network.  While one waits, only its task does.
 *
 * The library's calls in two parts, such as mysql_real_connect_start(), block throughout a TLS
 * handshake.  So these make its plain calls, and give it a function to wait with.
 */
#pragma once

#include <mysql.h>

#include "engine/mysql/login.h"

struct mysql_io {
	MYSQL *handle;
	struct task *task; /* without one, a call fails where it would wait */
	int64_t until;
	int unread_answers; /* to commands that were sent behind a query */
};

/*
 * Sign in at a numeric address, or at the login's socket if that is NULL.  `until' bounds the wait
 * for the server's greeting.  There is a handle afterwards even on failure, which holds the error.
 */
bool mysql_io_connect(
    struct mysql_io *, const struct mysql_login *, const char *address, const char *database);

bool mysql_io_reset(struct mysql_io *);
bool mysql_io_select_database(struct mysql_io *, const char *database);
bool mysql_io_query(struct mysql_io *, struct str text);

/*
 * Send a query, a reset and `settings' at once, and read the query's answer alone.  Call
 * mysql_io_finish_reset() before the next command: it is true unless one of the other two failed.
 */
bool mysql_io_query_then_reset(struct mysql_io *, struct str text, struct str settings);
bool mysql_io_finish_reset(struct mysql_io *);

/* NULL at the end of a result from mysql_use_result(), or on failure. */
MYSQL_ROW mysql_io_fetch_row(struct mysql_io *, MYSQL_RES *);

/* Neither waits.  If rows are unread, the first breaks the connection. */
void mysql_io_free_result(struct mysql_io *, MYSQL_RES *);
void mysql_io_close(struct mysql_io *);
