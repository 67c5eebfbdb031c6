#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/url.h"
#include "cli/runtime.h"
#include "cli/setup/options.h"

/* PostgreSQL would cut a longer name short. */
#define ROLE_MAX_BYTES 63

static const char help[] =
    "usage: facetd [-c FILE] setup (--python PYTHON | --from FILE) --access LEVEL [OPTION]...\n"
    "\n"
    "Superset's settings\n"
    "  --python PYTHON             run facetd-import with Superset's Python\n"
    "  --superset-config FILE      its superset_config.py, for --python\n"
    "  --from FILE                 read facetd-import's output; - is standard input\n"
    "facetd's settings\n"
    "  --url URL                   where facetd reaches Superset\n"
    "  --public-url URL            where clients reach facetd; its path is /mcp by default\n"
    "  --set SECTION.NAME=VALUE    any setting of facetd.conf(5)\n"
    "The metadata database\n"
    "  --access read|links|write   only read; also store permalinks; also change charts\n"
    "                              and dashboards\n"
    "  --role NAME                 the role to make; facetd by default\n"
    "  --database-host HOST[:PORT] its address from here, if Superset uses another\n"
    "  --as-postgres               make the role as this machine's account postgres\n"
    "  --admin USER|URI            make the role with this login\n"
    "  --admin-password-file FILE  the password of that login\n"
    "  --speedup                   add indexes and triggers, for a large or busy site\n"
    "Confirming\n"
    "  --dry-run                   show the plan, and change nothing\n"
    "  --yes                       do not ask\n"
    "  --overwrite                 with --yes, replace what exists and differs\n"
    "  --keep-config               leave an existing configuration as it is\n";

static const struct option long_options[] = {
	{ "config", required_argument, NULL, 'c' },
	{ "python", required_argument, NULL, 'p' },
	{ "superset-config", required_argument, NULL, 'S' },
	{ "from", required_argument, NULL, 'f' },
	{ "url", required_argument, NULL, 'u' },
	{ "public-url", required_argument, NULL, 'U' },
	{ "set", required_argument, NULL, 's' },
	{ "access", required_argument, NULL, 'a' },
	{ "role", required_argument, NULL, 'r' },
	{ "database-host", required_argument, NULL, 'd' },
	{ "as-postgres", no_argument, NULL, 'P' },
	{ "admin", required_argument, NULL, 'A' },
	{ "admin-password-file", required_argument, NULL, 'W' },
	{ "speedup", no_argument, NULL, 'i' },
	{ "dry-run", no_argument, NULL, 'n' },
	{ "yes", no_argument, NULL, 'y' },
	{ "overwrite", no_argument, NULL, 'o' },
	{ "keep-config", no_argument, NULL, 'k' },
	{ "help", no_argument, NULL, 'h' },
	{ NULL, 0, NULL, 0 },
};

static const char **
text_field(struct setup_options *o, int option)
{
	switch (option) {
	case 'c':
		return &o->config_path;
	case 'p':
		return &o->python;
	case 'S':
		return &o->superset_config;
	case 'f':
		return &o->from;
	case 'a':
		return &o->access;
	case 'r':
		return &o->role;
	case 'd':
		return &o->database_host;
	case 'A':
		return &o->admin;
	case 'W':
		return &o->admin_password_file;
	default:
		return NULL;
	}
}

/* facetd serves nothing at the root, so a URL without a path would lead nowhere. */
static const char *
endpoint_of(struct arena *arena, const char *public_url)
{
	struct url url = url_split(str_trim(str_from(public_url), STR_BLANKS));

	return url_is_http(url) && url.path.len == 0 ?
	    arena_printf(arena, "%.*s/mcp", STR_ARG(url.origin)) :
	    public_url;
}

static void
take_option(struct arena *arena, struct setup_options *o, int option)
{
	const char **text = text_field(o, option);

	if (text != NULL)
		*text = optarg;
	if (option == 'u' || option == 'U' || option == 's')
		*ARENA_PUSH(arena, o->assignments, o->assignment_count) = option == 's' ?
		    optarg :
		    arena_printf(arena, "%s=%s",
			option == 'u' ? "superset.url" : "server.public_url",
			option == 'u' ? optarg : endpoint_of(arena, optarg));
	o->as_local_account |= option == 'P';
	o->speedup |= option == 'i';
	o->dry_run |= option == 'n';
	o->yes |= option == 'y';
	o->overwrite |= option == 'o';
	o->keep_config |= option == 'k';
}

static const char *
fault_of(const struct setup_options *o)
{
	if ((o->from == NULL) == (o->python == NULL))
		return "give either --python, with Superset's Python, or --from, with the output of "
		       "facetd-import";
	if (o->superset_config != NULL && o->python == NULL)
		return "--superset-config goes with --python";
	if (str_index(str_from(o->access), WORDS("read", "links", "write")) < 0)
		return "choose what agents may do: --access read, --access links (also store "
		       "permalinks), or --access write (also change and delete charts, dashboards and datasets)";
	if (!str_is_made_of(o->role, STR_LETTERS STR_DIGITS "_-") ||
	    strlen(o->role) > ROLE_MAX_BYTES)
		return "--role takes a name of up to 63 letters, digits, _ and -";
	if (o->admin_password_file != NULL && o->admin == NULL)
		return "--admin-password-file goes with --admin";
	return NULL;
}

int
setup_options_read(struct arena *arena, struct setup_options *o, int argc, char **argv)
{
	const char *fault;
	int option;

	o->role = "facetd";
	optind = 0;
	while ((option = getopt_long(argc, argv, "c:h", long_options, NULL)) != -1) {
		if (option == 'h' || option == '?') {
			fputs(help, option == 'h' ? stdout : stderr);
			return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
		}
		take_option(arena, o, option);
	}
	if ((fault = optind < argc ? "setup takes only options" : fault_of(o)) == NULL)
		return -1;
	complain("%s; see facetd setup --help", fault);
	return EXIT_USAGE;
}
