/* The idle connections to one server.  Its warehouse's queue bounds how many are in use. */
#pragma once

#include "engine/mysql/connection.h"

/* Borrows the login.  Free the arena only when no task holds a connection. */
struct mysql_pool *mysql_pool_new(struct arena *, struct reactor *, const struct mysql_login *);

/* A connection that is ready for a statement in the schema, or else in the login's database. */
struct mysql_conn *mysql_pool_acquire(
    struct mysql_pool *, struct task *, struct str schema, int64_t connect_ms, struct error *);

void mysql_pool_release(struct mysql_pool *, struct mysql_conn *, bool is_reusable);
