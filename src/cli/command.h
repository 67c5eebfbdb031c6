/* A subcommand of facetd.  Each has one file, and one of these. */
#pragma once

#include "cli/runtime.h"

enum command_option {
	OPTION_USER = 1 << 0, /* which is then required */
	OPTION_EXPLAIN = 1 << 1,
	OPTION_JSON = 1 << 2,
	OPTION_USERS = 1 << 3, /* any number of them */
	OPTION_SLOW = 1 << 4,
	OPTION_INSTANCE = 1 << 5,
	OPTION_TOKEN = 1 << 6, /* all those of `token' */
};

struct invocation {
	const char *config_path;
	char **operands;
	int operand_count;
	const char **users;
	int user_count;
	const char *user; /* the last of them */
	const char *slow, *instance;
	const char *lifetime, *name, *revoke;
	bool explain, json, list, read_only;
};

struct command {
	const char *name, *synopsis, *summary;
	int min_operands, max_operands;
	unsigned options;
	enum reactor_kind reactor;

	/* Returns the exit status. */
	int (*run)(struct runtime *, const struct invocation *);

	/* In place of `run', for a command that needs no configuration and reads its own options.
	 */
	int (*run_alone)(const char *config_path, int argc, char **argv);
};

extern const struct command command_audit, command_check, command_choices, command_migrate,
    command_serve, command_setup, command_stdio, command_token;
