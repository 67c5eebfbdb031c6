/*
 * Runs one of the owner's programs to its end, with their environment and no input.  It is not
 * killed if the device is, since git is better left to finish than cut off halfway.
 */
#pragma once

#include "workspaces/device/job.h"

#define PROGRAM_TIMED_OUT (-1)

struct program_result {
	int status;
	struct str output;
	const char *error; /* the end of its standard error, or else how it ended */
};

/* Lists of words end with NULL. */
struct program_result program_run(
    struct device_job *, const char *folder, int64_t timeout_ms, const char *const *words);
const char *const *program_join(
    struct arena *, const char *const *first, const char *const *second);
