#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/runtime.h"
#include "cli/setup/import.h"

#define EXIT_NOT_RUN 127

/*
 * All that facetd-import writes.  Its output comes from Superset's code, which must not choose the
 * programs that root runs or the files that it reads.
 */
static const struct {
	const char *section, *names;
} importable[] = {
	{ "server", "listen log_level public_url" },
	{ "superset",
	    "admin_role auth_type connections extra_editors_resolver fab_roles features "
	    "filter_row_limit guest_audience guest_role guest_secret_file hidden_users hooks "
	    "jinja_context_addons jwt_secret_key_file metadata metadata_password_file public_url "
	    "row_limit secret_key_file sql_max_row time_zone url usernames_ignore_case" },
	{ "auth",
	    "api_key_prefixes api_keys dev_user jwks_url jwt_audience jwt_issuer "
	    "jwt_public_key_file jwt_secret_file required_scopes" },
	{ "warehouse", "connections" },
	{ "tools",
	    "app_name disabled max_bytes max_list_items search search_results search_schemas "
	    "size_guard structured_output" },
};

/* A NULL name asks about the section. */
static bool
is_importable(const char *section, const char *name)
{
	for (size_t i = 0; i < nitems(importable); i++) {
		struct str names = str_from(importable[i].names), known;

		if (strcmp(importable[i].section, section) != 0)
			continue;
		while (str_next_word(&names, " ", &known))
			if (name == NULL || str_is(known, name))
				return true;
	}
	return false;
}

/* Not resolved, since a virtual environment's Python is a link that must keep its own place. */
static const char *
absolute(struct arena *arena, const char *path)
{
	const char *here = path_resolve(arena, ".");

	return path[0] == '/' || here == NULL ? path : arena_printf(arena, "%s/%s", here, path);
}

/* Who, other than root, can change the code that the importer would run. */
struct editors {
	uid_t owner; /* the first that was found; 0 if there is none */
	const char *writable; /* a path that a group or everyone can write to, or NULL */
};

static void
inspect_upwards(struct arena *arena, const char *path, struct editors *editors)
{
	for (int depth = 0; path != NULL; depth++) {
		const char *parent = path_parent(arena, path);
		struct stat file;

		if (lstat(path, &file) == 0) {
			mode_t others = S_IWOTH | (file.st_gid != 0 ? S_IWGRP : 0);

			/* The sticky bit protects a subfolder, but not Python from new files. */
			bool is_guarded = depth > 1 && (file.st_mode & S_ISVTX) != 0;

			if (editors->owner == 0)
				editors->owner = file.st_uid;
			if (!S_ISLNK(file.st_mode) && (file.st_mode & others) != 0 && !is_guarded)
				editors->writable = path;
		}
		path = strcmp(parent, path) != 0 ? parent : NULL;
	}
}

/* Both where a link leads and where it lies. */
static void
inspect(struct arena *arena, const char *path, struct editors *editors)
{
	const char *folder = path_resolve(arena, path_parent(arena, path));

	inspect_upwards(arena, path_resolve(arena, path), editors);
	inspect_upwards(arena, path, editors);
	if (folder != NULL)
		inspect_upwards(
		    arena, arena_printf(arena, "%s/%s", folder, basename(path)), editors);
}

/*
 * Root must not run code that another user can edit, so that user runs it.  Python also imports
 * from its working folder, which is the configuration's.  `*owner' is 0 to stay as we are.
 */
static bool
choose_user(struct arena *arena, const char *python, const char *config, uid_t *owner)
{
	struct editors editors = { 0 };

	if (geteuid() == 0) {
		if (config != NULL)
			inspect(arena, config, &editors);
		inspect(arena, python, &editors);
	}
	if ((*owner = editors.owner) != 0 || editors.writable == NULL)
		return true;
	complain("other users can write to %s, so root will not run the importer from there; "
		 "run facetd-import as Superset's user, and use --from",
	    editors.writable);
	return false;
}

static bool
become(uid_t uid)
{
	const struct passwd *account = getpwuid(uid);

	if (account == NULL) {
		complain(
		    "Superset's files belong to the unknown user %u; run facetd-import yourself, "
		    "and use --from",
		    (unsigned)uid);
		return false;
	}
	return setenv("HOME", account->pw_dir, 1) == 0 &&
	    setenv("USER", account->pw_name, 1) == 0 &&
	    setenv("LOGNAME", account->pw_name, 1) == 0 &&
	    initgroups(account->pw_name, account->pw_gid) == 0 && setgid(account->pw_gid) == 0 &&
	    setuid(uid) == 0;
}

/* In the child.  Python reads the importer from standard input, so it needs no access to it. */
static void
exec_importer(struct arena *arena, const struct setup_options *o, int script, int output)
{
	const char *python = absolute(arena, o->python);
	const char *config =
	    o->superset_config != NULL ? o->superset_config : getenv("SUPERSET_CONFIG_PATH");
	uid_t owner;

	config = config != NULL ? absolute(arena, config) : NULL;
	if (!choose_user(arena, python, config, &owner))
		_exit(EXIT_NOT_RUN);
	if (dup2(script, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
	    (config == NULL || setenv("SUPERSET_CONFIG_PATH", config, 1) == 0) &&
	    (owner == 0 || become(owner)) &&
	    chdir(config != NULL ? path_parent(arena, config) : "/") == 0)
		execl(python, python, "-", "--with-secrets", (char *)NULL);
	complain("cannot run %s: %s", python, strerror(errno));
	_exit(EXIT_NOT_RUN);
}

static int
open_importer(struct arena *arena)
{
	const char *self = path_resolve(arena, "/proc/self/exe");
	const char *path =
	    arena_printf(arena, "%s/facetd-import", self != NULL ? path_parent(arena, self) : "");
	int script = open(path, O_RDONLY | O_CLOEXEC);

	if (script < 0)
		complain("cannot read %s: %s", path, strerror(errno));
	return script;
}

static bool
run_importer(struct arena *arena, const struct setup_options *o, struct str *text)
{
	int script, ends[2], status = -1;
	bool was_read;
	pid_t pid;

	if (o->superset_config != NULL && access(o->superset_config, R_OK) != 0) {
		complain("cannot read %s: %s", o->superset_config, strerror(errno));
		return false;
	}
	if ((script = open_importer(arena)) < 0)
		return false;
	puts("Starting Superset's application to read its settings, which can take a minute.");
	if (pipe2(ends, O_CLOEXEC) != 0 || (pid = fork()) < 0) {
		complain("cannot start facetd-import: %s", strerror(errno));
		close(script);
		return false;
	}
	if (pid == 0)
		exec_importer(arena, o, script, ends[1]);
	close(script);
	close(ends[1]);
	was_read = config_read_descriptor(arena, ends[0], CONFIG_MAX_BYTES, text);
	close(ends[0]);
	if (waitpid(pid, &status, 0) == pid && status == 0 && was_read)
		return true;
	complain("facetd-import failed, and nothing was changed.  It needs Superset's Python, its "
		 "superset_config.py (--superset-config) and any variables that this reads");
	return false;
}

static bool
read_output(struct arena *arena, const char *from, struct str *text)
{
	bool is_input = strcmp(from, "-") == 0;

	if (is_input ? config_read_descriptor(arena, STDIN_FILENO, CONFIG_MAX_BYTES, text) :
		       config_read_bytes(arena, from, CONFIG_MAX_BYTES, text))
		return true;
	complain("cannot read %s: %s", is_input ? "standard input" : from, strerror(errno));
	return false;
}

/* Nobody can have looked over what comes through a pipe. */
static bool
is_saved_output(const struct setup_options *o)
{
	struct stat file;

	return o->python == NULL && strcmp(o->from, "-") != 0 && stat(o->from, &file) == 0 &&
	    S_ISREG(file.st_mode);
}

/*
 * Without --with-secrets, the importer has left them in files.  One of those is sent to the host
 * that the same text names, so only a saved output may name them.
 */
static bool
read_secrets(struct draft *draft, bool may_read_files)
{
	for (size_t i = 0; i < draft->count; i++) {
		struct draft_line *line = &draft->lines[i];
		const char *path;

		if (!draft_names_secret(line) || line->secret.ptr != NULL)
			continue;
		if (!may_read_files) {
			complain(
			    "the imported %s comes without its secret, and only --from FILE reads "
			    "the files that it names; run facetd-import with --with-secrets, and pass on all its output",
			    line->name);
			return false;
		}
		path = draft_get(draft, line->section, line->name);
		if (path[0] != '/' ||
		    !config_read_bytes(draft->arena, path, CONFIG_MAX_BYTES, &line->secret)) {
			complain(
			    "the imported %s names no file that can be read here; "
			    "run facetd-import with --with-secrets, and pass on all its output",
			    line->name);
			return false;
		}
	}
	return true;
}

static bool
check_settings(const struct draft *draft)
{
	for (size_t i = 0; i < draft->count; i++) {
		const struct draft_line *line = &draft->lines[i];

		if (is_importable(line->section, line->name))
			continue;
		complain(
		    "the imported configuration has [%s] %s, which facetd-import does not write; "
		    "give other settings with --set",
		    line->section, line->name != NULL ? line->name : "with a comment");
		return false;
	}
	return true;
}

bool
setup_import(struct draft *draft, const struct setup_options *o)
{
	struct str text;
	const char *fault;

	if (!(o->python != NULL ? run_importer(draft->arena, o, &text) :
				  read_output(draft->arena, o->from, &text)))
		return false;
	if ((fault = draft_parse(draft, text)) != NULL) {
		complain("the imported configuration %s", fault);
		return false;
	}
	return check_settings(draft) && read_secrets(draft, is_saved_output(o));
}
