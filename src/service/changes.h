/* What a reply says of the changes that its call has saved, or would save. */
#pragma once

#include "service/call.h"
#include "superset/write/history.h"

#define CHANGE_NOT_SHOWN "(not shown)" /* in place of a value that the user may not see */

/* A tool with this argument gets `changes', `change_id' and `dry_run' in each reply of success. */
/* clang-format off */
#define CHANGE_DRY_RUN_ARG { "dry_run", .type = ARG_BOOLEAN }
/* clang-format on */

/*
 * Push {path, old, new} for each difference that the user may see.  A creation or a deletion is
 * one item, whose path is the kind.  Long values are cut.
 */
void changes_push(const struct call *, struct json *changes, const struct history_entry *);

/* The path of an image's field: its key, or for a dataset's part the like of "metrics[NAME]". */
const char *changes_path(struct arena *, struct str key, const struct json *value);

/* For call.c: whether the tool has that argument, and its reply's body with those three fields. */
bool changes_are_reported(const struct tool *);
const struct json *changes_add_to_reply(const struct call *, const struct json *body);
