#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/base64.h"
#include "base/path.h"
#include "cli/runtime.h"
#include "cli/setup/import.h"
#include "cli/setup/logins.h"
#include "cli/setup/plan.h"
#include "cli/terminal.h"

#define PASSWORD_BYTES 32
#define PASSWORD_SETTING "metadata_password_file"
#define NO_FILE "/dev/null/none"

static const char *
beside_config(const struct setup_plan *plan, const char *relative)
{
	return arena_printf(
	    plan->arena, "%s/%s", path_parent(plan->arena, plan->options->config_path), relative);
}

static bool
amend(struct draft *draft, const struct setup_options *o)
{
	if (draft_find(draft, "auth", "dev_user") != NULL)
		puts("MCP_DEV_USERNAME is left out, since it would let callers skip signing in.");
	draft_set(draft, "auth", "dev_user", "");
	draft_set(draft, "auth", "sign_in", "superset");
	for (size_t i = 0; i < o->assignment_count; i++) {
		if (str_starts(
			str_trim(str_from(o->assignments[i]), STR_BLANKS), "superset.metadata")) {
			complain(
			    "setup writes the metadata login itself; see --role and --database-host");
			return false;
		}
		if (!draft_assign(draft, o->assignments[i])) {
			complain(
			    "--set takes SECTION.NAME=VALUE, as in server.listen=127.0.0.1:5008");
			return false;
		}
	}
	return true;
}

static struct pg_login *
superset_login(const struct draft *draft, const struct setup_options *o)
{
	const struct draft_line *password = draft_find(draft, "superset", PASSWORD_SETTING);
	const char *uri = draft_get(draft, "superset", "metadata"), *option;
	struct pg_login *login = uri != NULL ? pg_login_parse(draft->arena, uri) : NULL;

	if (login == NULL ||
	    (password != NULL &&
		!pg_login_set(login, STR("password"), config_secret_in(password->secret)))) {
		complain("the imported login to the metadata database is not one that libpq reads");
		return NULL;
	}
	if ((option = login_unsafe_option(login)) != NULL) {
		complain(
		    "the imported login to the metadata database has the option %s, which setup "
		    "does not take from Superset; remove it from facetd-import's output, and use --from "
		    "with --admin or --as-postgres",
		    option);
		return NULL;
	}

	/* Or libpq would offer the password file and the certificate in our own home. */
	pg_login_set(login, STR("passfile"), STR(NO_FILE));
	pg_login_set(login, STR("sslcert"), STR(NO_FILE));
	if (o->database_host != NULL && !login_move(login, o->database_host)) {
		complain(
		    "--database-host takes HOST, HOST:PORT, [ADDRESS]:PORT or a socket's folder");
		return NULL;
	}
	return login;
}

/* Put the role's login in place of Superset's.  A password that is already stored is used again. */
static bool
choose_login(struct setup_plan *plan, struct draft *draft)
{
	struct planned_role *role = &plan->role;
	struct draft_line *line;
	struct pg_login *login;
	struct str stored = STR_NONE, password;

	if ((role->superset = superset_login(draft, plan->options)) == NULL)
		return false;
	role->login = login = login_as(role->superset, plan->options->role);
	draft_set(draft, "superset", "metadata", login_uri(login));
	line = draft_set(draft, "superset", PASSWORD_SETTING, "-");
	plan->password.path = beside_config(plan, draft_secret_path(plan->arena, line));
	password = config_read_bytes(plan->arena, plan->password.path, CONFIG_MAX_BYTES, &stored) ?
	    config_secret_in(stored) :
	    STR_NONE;

	/* facetd-import leaves Superset's own password in that file, which the role must not share.
	 */
	role->has_stored_password = password.len > 0 && !str_has_nul(password) &&
	    !str_eq(password, str_from(pg_login_get(role->superset, "password")));
	if (!role->has_stored_password)
		stored = password = base64_random(plan->arena, PASSWORD_BYTES);
	pg_login_set(login, STR("password"), password);
	line->secret = plan->password.contents = stored;
	plan->password.is_secret = true;
	return true;
}

static void
close_descriptor(void *fd)
{
	close(*(int *)fd);
}

/* The path of a file that is only in memory, and lasts as long as the arena; NULL on failure. */
static const char *
memory_file(struct arena *arena, struct str contents)
{
	int *fd = ARENA_NEW(arena, int);

	if ((*fd = memfd_create("facetd-setup", MFD_CLOEXEC)) < 0)
		return NULL;
	arena_defer(arena, close_descriptor, fd);
	return write(*fd, contents.ptr, contents.len) == (ssize_t)contents.len ?
	    arena_printf(arena, "/proc/self/fd/%d", *fd) :
	    NULL;
}

/* A copy of the configuration whose secrets are in memory, so that it can be loaded. */
static const char *
trial_file(const struct setup_plan *plan, const struct draft *draft)
{
	struct draft trial = { .arena = plan->arena };

	for (size_t i = 0; i < draft->count; i++) {
		struct draft_line line = draft->lines[i];

		if (line.secret.ptr != NULL) {
			if ((line.text = memory_file(plan->arena, line.secret)) == NULL)
				return NULL;
		} else if (str_ends(str_from(line.name), "_file")) {
			const char *path = draft_get(draft, line.section, line.name);
			const char *found = path[0] != '/' ?
			    path_resolve(plan->arena, beside_config(plan, path)) :
			    NULL;

			if (found != NULL)
				line.text = arena_printf(plan->arena, "\"%s\"", found);
		}
		line.secret = STR_NONE;
		*ARENA_PUSH(plan->arena, trial.lines, trial.count) = line;
	}
	return memory_file(plan->arena, draft_text(&trial));
}

/* A kept file, or a variable, could name a login that setup's work does nothing for. */
static bool
check_login(const struct setup_plan *plan, const struct settings *s)
{
	const struct pg_login *used = pg_login_parse(plan->arena, s->superset.metadata);
	const struct pg_login *made = plan->role.login;

	if (str_is(str_from(pg_login_get(used, "user")), plan->options->role) &&
	    str_eq(
		str_from(pg_login_get(used, "dbname")), str_from(pg_login_get(made, "dbname"))) &&
	    str_is(s->superset.metadata_password, pg_login_get(made, "password")))
		return true;
	complain("the configuration that is kept, or a FACETD_SUPERSET_METADATA variable, does not "
		 "sign in to Superset's database as \"%s\" with the password in %s",
	    plan->options->role, plan->password.path);
	return false;
}

static void
print_errors(const char *path, struct str errors)
{
	struct str line, place, cause;

	complain("the configuration would not load; correct it with --set SECTION.NAME=VALUE:");
	while (str_next_word(&errors, "\n", &line)) {
		if (str_starts(line, path) && str_cut(line, " ", &place, &cause))
			line = cause;
		fprintf(stderr, "  %.*s\n", STR_ARG(line));
	}
}

static bool
check_draft(const struct setup_plan *plan, const struct draft *draft)
{
	const char *path = trial_file(plan, draft), *errors;
	const struct settings *settings;

	if (path == NULL) {
		complain("cannot try the configuration: %s", strerror(errno));
		return false;
	}
	if ((settings = settings_load(plan->arena, path, &errors)) == NULL)
		print_errors(path, str_from(errors));
	else if (settings->superset.url != NULL)
		return check_login(plan, settings);
	if (draft_find(draft, "superset", "url") == NULL)
		complain("people sign in through Superset, so give its address with --url");
	return false;
}

static bool
check_kept_config(const struct setup_plan *plan)
{
	const char *errors;
	const struct settings *kept = settings_load(plan->arena, plan->config.path, &errors);

	if (kept == NULL)
		fprintf(stderr, "%s\n", errors);
	return kept != NULL && check_login(plan, kept);
}

static bool
plan_files(struct setup_plan *plan, const struct draft *draft)
{
	for (size_t i = 0; i < draft->count; i++) {
		const struct draft_line *line = &draft->lines[i];
		struct planned_file *file;

		if (line->secret.ptr == NULL || strcmp(line->name, PASSWORD_SETTING) == 0)
			continue;
		file = ARENA_PUSH(plan->arena, plan->secrets, plan->secret_count);
		file->path = beside_config(plan, draft_secret_path(plan->arena, line));
		file->contents = line->secret;
		file->is_secret = true;
		if (!setup_plan_file(plan->arena, file))
			return false;
	}
	plan->config.path = plan->options->config_path;
	plan->config.contents = draft_text(draft);
	if (!setup_plan_file(plan->arena, &plan->password) ||
	    !setup_plan_file(plan->arena, &plan->config))
		return false;
	if (!plan->options->keep_config || plan->config.action != FILE_REPLACE)
		return check_draft(plan, draft);
	plan->config.action = FILE_KEEP;
	return check_kept_config(plan);
}

bool
setup_plan_make(struct setup_plan *plan)
{
	struct draft draft = { .arena = plan->arena };

	plan->role = (struct planned_role){ .arena = plan->arena, .options = plan->options };
	if (!setup_import(&draft, plan->options))
		return false;

	/* Only now, since Superset's own connection may depend on those variables. */
	pg_login_ignore_environment();
	return amend(&draft, plan->options) && choose_login(plan, &draft) &&
	    plan_files(plan, &draft) && setup_plan_role(&plan->role);
}

static void
print_role(const struct setup_plan *plan)
{
	static const char *const verbs[] = { [ROLE_CREATE] = "create",
		[ROLE_KEEP_PASSWORD] = "keep",
		[ROLE_REPLACE_PASSWORD] = "REPLACE" };
	const struct setup_options *o = plan->options;
	const PGconn *pg = plan->role.admin;
	const char *right = "read Superset's metadata";

	if (strcmp(o->access, "links") == 0)
		right = "read Superset's metadata and store permalinks";
	else if (strcmp(o->access, "write") == 0)
		right =
		    "read Superset's metadata, store permalinks, and change and delete charts, dashboards and datasets";
	printf("\nIn the database %s\n",
	    terminal_safe(plan->arena,
		str_printf(plan->arena, "\"%s\" at %s:%s, as \"%s\":", PQdb(pg), PQhost(pg),
		    PQport(pg), PQuser(pg))));
	if (plan->role.action == ROLE_REPLACE_PASSWORD)
		printf(
		    "  %-8s the password of the role \"%s\"; whatever uses the old one will fail\n",
		    verbs[plan->role.action], o->role);
	else
		printf("  %-8s the role \"%s\"\n", verbs[plan->role.action], o->role);
	printf("  %-8s it to %s, and no more\n", "allow", right);
	printf("  %-8s the schema \"facetd\", which holds sign-ins, or bring it up to date\n",
	    "create");
	if (o->speedup)
		printf("  %-8s indexes and triggers to Superset's tables, by speedup.sql\n", "add");
	else
		printf("  %-8s indexes and triggers that help a large or busy site; --speedup adds "
		       "them\n",
		    "skip");
}

static void
print_file(const struct planned_file *file)
{
	static const char *const verbs[] = { [FILE_KEEP] = "keep",
		[FILE_CREATE] = "create",
		[FILE_REPLACE_SAMPLE] = "replace",
		[FILE_REPLACE] = "REPLACE" };

	printf("  %-8s %s", verbs[file->action], file->path);
	if (file->action == FILE_REPLACE_SAMPLE)
		fputs(", which is the untouched sample", stdout);
	else if (file->action == FILE_REPLACE)
		printf(", and keep the old one as %s", file->backup);
	putchar('\n');
}

void
setup_plan_print(const struct setup_plan *plan)
{
	struct str rest = plan->config.contents, line;

	if (plan->config.action != FILE_KEEP) {
		puts("\nThe configuration:");
		while (str_next_word(&rest, "\n", &line))
			printf("  %s\n", terminal_safe(plan->arena, line));
	}
	print_role(plan);
	puts("On this machine:");
	print_file(&plan->password);
	for (size_t i = 0; i < plan->secret_count; i++)
		print_file(&plan->secrets[i]);
	print_file(&plan->config);
	putchar('\n');
}

bool
setup_plan_overwrites(const struct setup_plan *plan)
{
	for (size_t i = 0; i < plan->secret_count; i++)
		if (plan->secrets[i].action == FILE_REPLACE)
			return true;
	return plan->role.action == ROLE_REPLACE_PASSWORD ||
	    plan->password.action == FILE_REPLACE || plan->config.action == FILE_REPLACE;
}
