/* Root reads any file, so a check under sudo must try each as the account that will serve. */
#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/check.h"
#include "pg/login.h"

#define SERVICE_ACCOUNT "facetd"
#define MAX_GROUPS 1024

struct unix_account {
	struct check *check;
	const char *name;
	uid_t uid;
	gid_t gid, groups[MAX_GROUPS];
	int group_count;
};

static bool
may_access(const struct unix_account *account, const char *path, int mode)
{
	pid_t pid = fork();
	int status;

	if (pid == 0)
		_exit(setgroups((size_t)account->group_count, account->groups) != 0 ||
		    setgid(account->gid) != 0 || setuid(account->uid) != 0 ||
		    access(path, mode) != 0);
	return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

/* A missing file is skipped: other checks report it. */
static void
check_path(const struct unix_account *account, const char *path, int mode)
{
	struct stat file;

	if (path != NULL && stat(path, &file) == 0 && !may_access(account, path, mode))
		check_report(account->check, FAIL, "files: the user %s cannot %s %s", account->name,
		    mode == X_OK ? "run" : "read", path);
}

static void
check_folder(const struct unix_account *account, const char *folder, const char *pattern)
{
	glob_t found;

	check_path(account, folder, R_OK | X_OK);
	if (folder == NULL ||
	    glob(arena_printf(account->check->runtime->arena, "%s/%s", folder, pattern), 0, NULL,
		&found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		check_path(account, found.gl_pathv[i], R_OK);
	globfree(&found);
}

static void
check_libpq_files(const struct unix_account *account, const char *uri)
{
	static const char *const keywords[] = { "passfile", "sslcert", "sslcrl", "sslkey",
		"sslrootcert", NULL };
	const struct pg_login *login = pg_login_parse(account->check->runtime->arena, uri);

	for (size_t i = 0; login != NULL && keywords[i] != NULL; i++)
		check_path(account, pg_login_get(login, keywords[i]), R_OK);
}

static void
check_paths(const struct unix_account *account)
{
	const struct runtime *rt = account->check->runtime;
	const struct settings *s = rt->settings;
	const char *slash = strrchr(rt->config_path, '/');

	/* systemd gives the daemon copies of the files in this folder. */
	const char *credentials = arena_printf(rt->arena, "%.*scredentials/",
	    slash != NULL ? (int)(slash + 1 - rt->config_path) : 0, rt->config_path);

	for (const char *const *path = s->files; *path != NULL; path++)
		if (!str_starts(str_from(*path), credentials))
			check_path(account, *path, R_OK);
	check_libpq_files(account, s->superset.metadata);
	check_path(account, s->templates.python, X_OK);
	check_path(account, s->extensions.servers, R_OK);
	check_folder(account, s->extensions.modules, "*.so");
	check_folder(account, s->extensions.prompts, "*.md");
}

void
check_readable(struct check *check, const char *name)
{
	struct unix_account account = { .check = check,
		.name = name != NULL ? name : SERVICE_ACCOUNT,
		.group_count = MAX_GROUPS };
	const struct passwd *entry = getpwnam(account.name);
	size_t failures = check->failures;

	if (name == NULL &&
	    (entry == NULL || geteuid() != 0 ||
		!str_starts(str_from(check->runtime->config_path), SYSCONFDIR "/facetd/")))
		return;
	if (entry == NULL || geteuid() != 0) {
		check_report(check, FAIL, "files: cannot be tried as %s: %s", account.name,
		    entry == NULL ? "this machine has no such user" : "only root can do that");
		return;
	}
	account.uid = entry->pw_uid;
	account.gid = entry->pw_gid;
	if (getgrouplist(account.name, account.gid, account.groups, &account.group_count) < 0)
		account.group_count = MAX_GROUPS;
	check_paths(&account);
	if (check->failures == failures)
		check_report(check, PASS, "files: the user %s can read them", account.name);
	else
		check_advise(
		    "Give that user's group each file and the folders above it, or move a secret to credentials/.");
}
