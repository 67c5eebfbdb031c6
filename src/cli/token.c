#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"

#define LIFETIME_S 3600

static int
run(struct runtime *rt, const struct invocation *in)
{
	struct str name = str_from(in->operands[0]), token;

	if (name.len == 0 || !str_is_utf8(name))
		return complain("the user's name is empty, or is not UTF-8");
	if ((token = auth_issue(rt->service->auth, rt->arena, name, LIFETIME_S)).len == 0)
		return complain(
		    "%s: tokens can be made only with [auth] jwt_secret_file", in->config_path);
	printf("%.*s\n", STR_ARG(token));
	return EXIT_SUCCESS;
}

const struct command command_token = {
	.name = "token",
	.synopsis = " USER",
	.summary = "Print a token that signs that user in for an hour.",
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
