/* All that setup is going to do.  Making a plan changes nothing. */
#pragma once

#include "cli/setup/files.h"
#include "cli/setup/role.h"

struct setup_plan {
	struct arena *arena;
	const struct setup_options *options;
	struct planned_role role;
	struct planned_file password, config;
	struct planned_file *secrets; /* the others */
	size_t secret_count;
};

/* Start with the arena and the options, and all else zero.  Complains if it fails. */
bool setup_plan_make(struct setup_plan *);

void setup_plan_print(const struct setup_plan *);

/* Whether it would replace a file or a password that someone has chosen. */
bool setup_plan_overwrites(const struct setup_plan *);
