/* The logins to the metadata database that setup uses, all made from Superset's own.  No I/O. */
#pragma once

#include "pg/login.h"

/* Move it to HOST[:PORT], or to a socket's folder.  False if the address has another form. */
bool login_move(struct pg_login *, const char *address);

/* The same server and database, with nothing that identifies the present user. */
struct pg_login *login_as(const struct pg_login *, const char *user);

/* The same database, as postgres and through this machine's socket. */
struct pg_login *login_as_local_superuser(const struct pg_login *);

/* Lay a user's name, a URI or a keyword string over it.  Returns NULL, or the rest of a sentence.
 */
const char *login_amend(struct pg_login *, const char *text);

/* A URI without the password, and with nothing that facetd.conf would need quotes for. */
const char *login_uri(const struct pg_login *);

/* The first option that could make libpq use this machine's credentials or write a file, or NULL.
 */
const char *login_unsafe_option(const struct pg_login *);
