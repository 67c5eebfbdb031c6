/* Who is shown databases, and finding the one that a call names. */
#pragma once

#include "service/call.h"
#include "superset/model/database.h"

/* Whether the tools that describe databases serve the user.  SQL Lab lifts their restriction. */
bool databases_are_shown(const struct call *);

/* The same, with the refusal. */
bool databases_check(struct call *, struct reply *refusal);

/*
 * database_find() for the request's argument of that name.  NULL, with the refusal, which is the
 * same for a database that does not exist and one that the user may not see.
 */
const struct visible_database *databases_find(
    struct call *, const struct json *request, const char *argument, struct reply *refusal);
