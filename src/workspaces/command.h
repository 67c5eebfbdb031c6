/* A subcommand of facet-workspaces. */
#pragma once

#include "base/json.h"

#define CONFIG_NAME "facet-workspaces"

struct ws_command;

struct ws_invocation {
	struct arena *arena;
	const struct ws_command *command;
	const char *config_path; /* NULL for a device's usual one */
	struct json *values; /* each option, and each operand under its name in lower case */
};

struct ws_command {
	const char *words, *operands, *options; /* each parted by blanks; NULL words end a table */
	const char *summary;
	bool is_for_device;

	/* Returns the exit status. */
	int (*run)(const struct ws_invocation *);
	const void *data;
};

extern const struct ws_command server_commands[], admin_commands[], device_commands[];

/* A string as a line; a list of objects as lines of values parted by tabs, under their keys. */
void print_answer(struct arena *, const struct json *rows);
