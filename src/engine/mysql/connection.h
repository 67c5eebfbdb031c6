/* A read-only session on a server that reads SQL as the dialect writes it. */
#pragma once

#include "engine/mysql/io.h"

struct mysql_conn {
	struct arena *arena; /* holds this struct */
	struct mysql_io io;
	const struct mysql_login *login;
	const char *address; /* numeric; NULL for a socket */
	const char *database; /* for bare names; may be NULL */
	const char *server; /* tells apart those behind one address */
	unsigned long id; /* for KILL */
	bool is_mariadb, needs_reset;
	bool is_direct; /* a proxy may refuse a command that comes before the last one's answer */
	bool can_reset; /* to the state of a new session, and so serve again */
	int64_t own_limit_ms; /* the server's, on a statement; or 0 */
	int64_t limit_ms; /* that of the session's settings; 0 while it has none */

	/* Private to the pool. */
	TAILQ_ENTRY(mysql_conn) entry;
	int64_t expires_at;
};

/* By the numbers of the server's and the library's errors. */
extern const struct error_signs mysql_error_numbers[];

/* Errors live in the task's arena.  Unless it is 0, `connect_ms' bounds the wait for a greeting. */
struct mysql_conn *mysql_conn_open(struct task *, const struct mysql_login *, const char *database,
    int64_t connect_ms, struct error *);
void mysql_conn_close(struct mysql_conn *);

/* Why the last call failed. */
struct error mysql_conn_error(const struct mysql_conn *);

/* Make it ready for a statement of the task, which the server stops soon after the deadline. */
bool mysql_conn_prepare(struct mysql_conn *, struct task *, const char *database);

/* Send that statement.  Once its rows are read, mysql_io_finish_reset() must precede the next. */
bool mysql_conn_query(struct mysql_conn *, struct str statement);

/*
 * End its statement from a second connection, since a server does not notice a closed one until it
 * has rows to send.  This waits, even if the task is interrupted.
 */
void mysql_conn_kill(struct mysql_conn *);
