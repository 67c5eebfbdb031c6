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
#include "cli/setup/files.h"
#include "cli/setup/import.h"

#define EXIT_NOT_RUN 127

/* Not resolved, since a virtual environment's Python is a link that must keep its own place. */
static const char *
absolute(struct arena *arena, const char *path)
{
	const char *here = path_resolve(arena, ".");

	return path[0] == '/' || here == NULL ? path : arena_printf(arena, "%s/%s", here, path);
}

/* Root must not run code that another user can edit, so that user runs it.  0 if there is none. */
static uid_t
owner_of_code(const char *python, const char *config)
{
	struct stat file;

	if (geteuid() != 0)
		return 0;
	if (config != NULL && stat(config, &file) == 0 && file.st_uid != 0)
		return file.st_uid;
	return lstat(python, &file) == 0 ? file.st_uid : 0;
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
	owner = owner_of_code(python, config);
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
	was_read = setup_read_descriptor(arena, ends[0], text);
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

	if (is_input ? setup_read_descriptor(arena, STDIN_FILENO, text) :
		       setup_read_file(arena, from, text))
		return true;
	complain("cannot read %s: %s", is_input ? "standard input" : from, strerror(errno));
	return false;
}

/* Without --with-secrets, the importer has left them in files. */
static bool
read_secrets(struct draft *draft)
{
	for (size_t i = 0; i < draft->count; i++) {
		struct draft_line *line = &draft->lines[i];
		const char *path;

		if (!draft_names_secret(line) || line->secret.ptr != NULL)
			continue;
		path = draft_get(draft, line->section, line->name);
		if (path[0] != '/' || !setup_read_file(draft->arena, path, &line->secret)) {
			complain(
			    "the imported %s names no file that can be read here; "
			    "run facetd-import with --with-secrets, and pass on all its output",
			    line->name);
			return false;
		}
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
	return read_secrets(draft);
}
