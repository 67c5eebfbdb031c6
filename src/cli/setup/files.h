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

/* Any bytes, up to the size of a configuration.  These two set errno if they fail. */
bool setup_read_descriptor(struct arena *, int fd, struct str *contents);
bool setup_read_file(struct arena *, const char *path, struct str *contents);

/* What facetd takes a secret file to hold. */
struct str setup_secret_in(struct str contents);

/* Choose the action, and then take it.  Both complain if they fail. */
bool setup_plan_file(struct arena *, struct planned_file *);
bool setup_write_file(struct arena *, const struct planned_file *);
