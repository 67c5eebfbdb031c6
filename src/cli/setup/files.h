/* The files that setup writes: what each needs, and writing it so that no failure loses one. */
#pragma once

#include "base/arena.h"

enum file_action {
	FILE_KEEP,
	FILE_CREATE,
	FILE_REPLACE_SAMPLE, /* the configuration as it was installed */
	FILE_REPLACE, /* the old file stays, under another name */
};

struct planned_file {
	const char *path;
	struct str contents;
	bool is_secret;

	enum file_action action;
	const char *backup; /* for FILE_REPLACE */
};

/* Choose the action, and then take it.  Both complain if they fail. */
bool setup_plan_file(struct arena *, struct planned_file *);
bool setup_write_file(struct arena *, const struct planned_file *);
