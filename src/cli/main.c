#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"

static const struct command *const commands[] = { &command_setup, &command_serve, &command_stdio,
	&command_check, &command_migrate, &command_token, &command_choices, &command_audit };

static const struct option long_options[] = {
	{ "config", required_argument, NULL, 'c' },
	{ "user", required_argument, NULL, 'u' },
	{ "explain", no_argument, NULL, 'e' },
	{ "json", no_argument, NULL, 'j' },
	{ "slow", required_argument, NULL, 's' },
	{ "instance", required_argument, NULL, 'i' },
	{ "lifetime", required_argument, NULL, 't' },
	{ "name", required_argument, NULL, 'n' },
	{ "read-only", no_argument, NULL, 'o' },
	{ "list", no_argument, NULL, 'l' },
	{ "revoke", required_argument, NULL, 'r' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ NULL, 0, NULL, 0 },
};

static int
usage(FILE *out, int status)
{
	fputs("usage: facetd [-c FILE] COMMAND\n\n", out);
	for (size_t i = 0; i < nitems(commands); i++)
		fprintf(out, "  %s%s\n      %s\n", commands[i]->name, commands[i]->synopsis,
		    commands[i]->summary);
	fputs("\nFILE is " DEFAULT_CONFIG " by default. See facetd(8) and facetd.conf(5).\n", out);
	return status;
}

static const struct command *
find_command(const char *name)
{
	for (size_t i = 0; i < nitems(commands); i++)
		if (strcmp(commands[i]->name, name) == 0)
			return commands[i];
	return NULL;
}

static bool
suits(const struct command *command, const struct invocation *in)
{
	bool has_token_option = in->lifetime != NULL || in->name != NULL || in->read_only ||
	    in->list || in->revoke != NULL;

	return in->operand_count >= command->min_operands &&
	    in->operand_count <= command->max_operands &&
	    (in->user_count == ((command->options & OPTION_USER) != 0) ||
		(command->options & OPTION_USERS) != 0) &&
	    (in->slow == NULL || (command->options & OPTION_SLOW) != 0) &&
	    (in->instance == NULL || (command->options & OPTION_INSTANCE) != 0) &&
	    (!has_token_option || (command->options & OPTION_TOKEN) != 0) &&
	    (!in->explain || (command->options & OPTION_EXPLAIN) != 0) &&
	    (!in->json || (command->options & OPTION_JSON) != 0);
}

static int
run(const struct command *command, const struct invocation *in)
{
	struct runtime runtime;
	int status = EXIT_FAILURE;

	if (runtime_init(&runtime, in->config_path, command->reactor))
		status = command->run(&runtime, in);
	runtime_fini(&runtime);
	return status;
}

/* False if it is no option of a command's. */
static bool
take_option(struct invocation *in, int option)
{
	switch (option) {
	case 'c':
		in->config_path = optarg;
		return true;
	case 'u':
		in->user = in->users[in->user_count++] = optarg;
		return true;
	case 's':
		in->slow = optarg;
		return true;
	case 'i':
		in->instance = optarg;
		return true;
	case 'e':
		return in->explain = true;
	case 'j':
		return in->json = true;
	case 't':
		in->lifetime = optarg;
		return true;
	case 'n':
		in->name = optarg;
		return true;
	case 'r':
		in->revoke = optarg;
		return true;
	case 'o':
		return in->read_only = true;
	case 'l':
		return in->list = true;
	default:
		return false;
	}
}

/* `users' has room for every argument. */
static int
interpret(int argc, char **argv, const char **users)
{
	struct invocation in = { .config_path = DEFAULT_CONFIG, .users = users };
	const struct command *command;
	int option;

	while ((option = getopt_long(argc, argv, "c:hV", long_options, NULL)) != -1) {
		if (option == 'h')
			return usage(stdout, EXIT_SUCCESS);
		if (option == 'V') {
			puts(PACKAGE_STRING);
			return EXIT_SUCCESS;
		}
		if (!take_option(&in, option))
			return usage(stderr, EXIT_USAGE);
	}
	if (optind == argc)
		return usage(stderr, EXIT_USAGE);
	if ((command = find_command(argv[optind])) == NULL) {
		complain("there is no command \"%s\"", argv[optind]);
		return usage(stderr, EXIT_USAGE);
	}
	in.operands = argv + optind + 1;
	in.operand_count = argc - optind - 1;
	if (command->run_alone != NULL || !suits(command, &in)) {
		fprintf(stderr, "usage: facetd [-c FILE] %s%s\n", command->name, command->synopsis);
		return EXIT_USAGE;
	}
	return run(command, &in);
}

/* The command, if it reads its own options and only -c comes before it; `optind' is then its place.
 */
static const struct command *
find_lone_command(int argc, char **argv, const char **config_path)
{
	const struct command *command;
	int option;

	opterr = 0;
	while ((option = getopt_long(argc, argv, "+c:", long_options, NULL)) == 'c')
		*config_path = optarg;
	opterr = 1;
	if (option == -1 && optind < argc && (command = find_command(argv[optind])) != NULL &&
	    command->run_alone != NULL)
		return command;
	optind = 0;
	return NULL;
}

int
main(int argc, char **argv)
{
	const char **users = xcalloc((size_t)argc, sizeof(*users));
	const char *config_path = DEFAULT_CONFIG;
	const struct command *lone = find_lone_command(argc, argv, &config_path);
	int status;

	make_undumpable();
	settings_take_environment();
	status = lone != NULL ? lone->run_alone(config_path, argc - optind, argv + optind) :
				interpret(argc, argv, users);
	free(users);
	return fflush(stdout) == 0 ? status : complain("cannot write to standard output");
}
