/*
 * The caller's side of a command for a device.
 *
 * A command is a row.  It runs only once the device has claimed it, which one claim alone can do,
 * and only before its time is up.  So a command withdrawn while pending has not run.  A claimed
 * command is never offered again, and its outcome is kept for whoever repeats its key.
 */
#pragma once

#include "workspaces/tool.h"

/*
 * Run the call's tool on the device that `deviceId' names.  The task that `taskId' names, if any,
 * is sent along.  Returns the device's result; or NULL, with the failure set.
 */
const struct json *relay(struct ws_call *, const struct json *args);

/* Keep removing old commands, until all tasks are cancelled. */
void relay_start_purging(struct ws_service *);
