#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/fold.h"
#include "workspaces/command.h"

#define DEFAULT_CONFIG SYSCONFDIR "/" CONFIG_NAME "/" CONFIG_NAME ".conf"

static const struct ws_command *const tables[] = { server_commands, admin_commands,
	device_commands };

static const struct option long_options[] = {
	{ "config", required_argument, NULL, 'c' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "base-branch", required_argument, NULL, 0 },
	{ "branch-prefix", required_argument, NULL, 0 },
	{ "force", no_argument, NULL, 0 },
	{ "image", required_argument, NULL, 0 },
	{ "name", required_argument, NULL, 0 },
	{ "role", required_argument, NULL, 0 },
	{ "root", required_argument, NULL, 0 },
	{ "scopes", required_argument, NULL, 0 },
	{ "subject", required_argument, NULL, 0 },
	{ "type", required_argument, NULL, 0 },
	{ NULL, 0, NULL, 0 },
};

void
print_answer(struct arena *arena, const struct json *rows)
{
	if (json_is(rows, JSON_STRING))
		puts(json_str(rows).ptr);
	JSON_FOREACH (cell, json_at(rows, 0))
		printf("%s%c", cell->key.ptr, cell->index + 1 == cell->count ? '\n' : '\t');
	JSON_FOREACH (row, rows) {
		JSON_FOREACH (cell, row->value) {
			struct str text = json_is_nothing_or(cell->value, JSON_STRING) ?
			    json_str(cell->value) :
			    json_text(arena, cell->value);

			printf(
			    "%.*s%c", STR_ARG(text), cell->index + 1 == cell->count ? '\n' : '\t');
		}
	}
}

static void
print_synopsis(FILE *out, const struct ws_command *command)
{
	struct str rest = str_from(command->options), option;

	fputs(command->words, out);
	if (command->operands != NULL)
		fprintf(out, " %s", command->operands);
	while (str_next_word(&rest, " ", &option))
		fprintf(out, " [--%.*s%s]", STR_ARG(option), str_is(option, "force") ? "" : " ...");
	fputc('\n', out);
}

static int
usage(FILE *out, int status)
{
	fputs("usage: facet-workspaces [-c FILE] COMMAND\n\n", out);
	for (size_t i = 0; i < nitems(tables); i++) {
		for (const struct ws_command *command = tables[i]; command->words != NULL;
		     command++) {
			fputs("  ", out);
			print_synopsis(out, command);
			fprintf(out, "      %s\n", command->summary);
		}
	}
	fputs("\nFILE is " DEFAULT_CONFIG " by default, and for `device` and `project`\n"
	      "~/.config/" CONFIG_NAME "/device.conf. See facet-workspaces(8).\n",
	    out);
	return status;
}

/* The arguments that follow the command's words; NULL if they do not begin with those. */
static char **
after_words(const struct ws_command *command, char **arguments)
{
	struct str rest = str_from(command->words), word;

	for (; str_next_word(&rest, " ", &word); arguments++)
		if (*arguments == NULL || !str_is(word, *arguments))
			return NULL;
	return arguments;
}

static bool
take_operands(struct ws_invocation *in, char **operands)
{
	struct str rest = str_from(in->command->operands), name;

	JSON_FOREACH (option, in->values)
		if (!str_has_word(str_from(in->command->options), " ", option->key))
			return false;
	for (; str_next_word(&rest, " ", &name); operands++) {
		if (*operands == NULL)
			return false;
		json_add(in->values, fold_ascii(in->arena, name),
		    json_string(in->arena, str_from(*operands)));
	}
	return *operands == NULL;
}

static int
run(struct ws_invocation *in, char **operands)
{
	int status;

	if (!take_operands(in, operands)) {
		fputs("usage: facet-workspaces [-c FILE] ", stderr);
		print_synopsis(stderr, in->command);
		return EXIT_USAGE;
	}
	JSON_FOREACH (given, in->values) {
		if (!str_is_utf8(json_str(given->value)) || json_str(given->value).len == 0) {
			warnx("the %s is empty, or is not UTF-8", given->key.ptr);
			return EXIT_USAGE;
		}
	}
	if (in->config_path == NULL && !in->command->is_for_device)
		in->config_path = DEFAULT_CONFIG;
	make_undumpable();
	status = in->command->run(in);
	if (fflush(stdout) == 0)
		return status;
	warn("cannot write to standard output");
	return EXIT_FAILURE;
}

static int
interpret(struct ws_invocation *in, int argc, char **argv)
{
	int option, index;
	char **operands;

	while ((option = getopt_long(argc, argv, "c:hV", long_options, &index)) != -1) {
		if (option == 'c')
			in->config_path = optarg;
		else if (option == 0)
			json_put_cstr(
			    in->values, long_options[index].name, optarg != NULL ? optarg : "yes");
		else if (option == 'V')
			return puts("facet-workspaces " PACKAGE_VERSION) < 0;
		else
			return option == 'h' ? usage(stdout, EXIT_SUCCESS) :
					       usage(stderr, EXIT_USAGE);
	}
	for (size_t i = 0; i < nitems(tables); i++)
		for (in->command = tables[i]; in->command->words != NULL; in->command++)
			if ((operands = after_words(in->command, argv + optind)) != NULL)
				return run(in, operands);
	return usage(stderr, EXIT_USAGE);
}

int
main(int argc, char **argv)
{
	struct arena *arena = arena_new();
	int status =
	    interpret(&(struct ws_invocation){ .arena = arena, .values = json_new_object(arena) },
		argc, argv);

	arena_free(arena);
	return status;
}
