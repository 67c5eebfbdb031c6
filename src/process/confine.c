#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/capability.h>
#include <linux/landlock.h>

#include "base/path.h"
#include "process/confine.h"
#include "process/seccomp.h"

#define ACCESS_ALL ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)
#define ACCESS_FILE (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE)
#define ACCESS_LIST LANDLOCK_ACCESS_FS_READ_DIR

/* What came after Landlock's first version, and the version that brought it. */
#define ACCESS_REFER (1ULL << 13)
#define REFER_SINCE 2
#define ACCESS_TRUNCATE (1ULL << 14)
#define TRUNCATE_SINCE 3
#define SCOPE_ABSTRACT_SOCKET (1ULL << 0)
#define SCOPE_SIGNAL (1ULL << 1)
#define SCOPE_SINCE 6
#define ACCESS_SOCKET (1ULL << 16) /* of those that a process outside the rules has made */
#define SOCKET_SINCE 9

#define MAX_LINKS 40 /* on the way to one file, as in the kernel */

static const char *const system_paths[] = { "/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib",
	"/usr/lib64", "/usr/libexec", "/usr/share", "/usr/local/bin", "/usr/local/lib",
	"/etc/ld.so.cache" };

/* Relative to the program's folder. */
static const char *const installation_paths[] = { ".", "../lib", "../lib64", "../pyvenv.cfg" };

/*
 * Landlock can only allow, and a rule covers all that lies beneath it.  So a
 * folder on the way to a secret gets no rule for files, and its other entries
 * get one each.  Files are told apart by inode, since they have many names.
 */
struct landlock_rules {
	struct arena *arena;
	int fd;
	uint64_t file_access, folder_access;
	bool allows_devices; /* but for disks */
	int links_left;
	struct stat *withheld; /* the secrets, and the folders above them */
	size_t withheld_count;
};

static bool
is_withheld(const struct landlock_rules *rules, const struct stat *file)
{
	for (size_t i = 0; i < rules->withheld_count; i++) {
		if (rules->withheld[i].st_dev == file->st_dev &&
		    rules->withheld[i].st_ino == file->st_ino)
			return true;
	}
	return false;
}

/* The file that the path leads to, and every folder above that. */
static void
withhold_target(struct landlock_rules *rules, const char *path)
{
	struct stat file;

	for (char *real = path_resolve(rules->arena, path); real != NULL; real = dirname(real)) {
		if (stat(real, &file) == 0 && !is_withheld(rules, &file))
			*ARENA_PUSH(rules->arena, rules->withheld, rules->withheld_count) = file;
		if (strcmp(real, "/") == 0)
			break;
	}
}

/*
 * Each step of the path counts, and each step of a link on it: a secret may later
 * be put where a link, or nothing, is now.
 */
static void
withhold_steps(struct landlock_rules *rules, char *path)
{
	char *target = arena_array(rules->arena, PATH_MAX, 1);

	for (;; path = dirname(path)) {
		ssize_t length = readlink(path, target, PATH_MAX);

		withhold_target(rules, path);
		if (length > 0 && rules->links_left-- > 0)
			withhold_steps(rules,
			    arena_printf(rules->arena, "%s/%.*s",
				target[0] == '/' ? "" : path_parent(rules->arena, path),
				(int)length, target));
		if (path[strspn(path, "/")] == '\0' || strcmp(path, ".") == 0)
			return;
	}
}

static const char *
withhold(struct landlock_rules *rules, const char *const *secrets)
{
	struct stat file;

	for (; *secrets != NULL; secrets++) {
		if (stat(*secrets, &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink > 1)
			return arena_printf(rules->arena,
			    "%s has another hard link, which cannot be hidden", *secrets);
		rules->links_left = MAX_LINKS;
		withhold_steps(rules, arena_strdup(rules->arena, *secrets));
	}
	return NULL;
}

static bool
add_rule(const struct landlock_rules *rules, int fd, uint64_t access)
{
	struct landlock_path_beneath_attr rule = { .allowed_access = access, .parent_fd = fd };

	return syscall(SYS_landlock_add_rule, rules->fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

static bool allow(const struct landlock_rules *, int folder, const char *path, int flags);

/* In a folder that cannot be listed, such as one for private keys, all stays forbidden. */
static bool
allow_entries(const struct landlock_rules *rules, int folder)
{
	struct dirent **entries;
	int count = scandirat(folder, ".", &entries, NULL, NULL);
	bool ok = count >= 0 || errno == EACCES;

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (ok && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
			ok = allow(rules, folder, name, O_NOFOLLOW);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return ok;
}

/* What is missing, or is of any other kind, stays forbidden. */
static bool
allow(const struct landlock_rules *rules, int folder, const char *path, int flags)
{
	int fd = openat(folder, path, O_PATH | O_CLOEXEC | flags);
	struct stat file;
	bool ok;

	if (fd < 0)
		return errno != EMFILE && errno != ENFILE;
	ok = fstat(fd, &file) == 0;
	if (ok && S_ISDIR(file.st_mode) && is_withheld(rules, &file))
		ok = add_rule(rules, fd, ACCESS_LIST) && allow_entries(rules, fd);
	else if (ok && S_ISDIR(file.st_mode))
		ok = add_rule(rules, fd, rules->folder_access);
	else if (ok && !is_withheld(rules, &file) &&
	    (S_ISREG(file.st_mode) || (rules->allows_devices && S_ISCHR(file.st_mode))))
		ok = add_rule(rules, fd, rules->file_access);
	close(fd);
	return ok;
}

static bool
allow_installation(const struct landlock_rules *rules, const char *program)
{
	const char *folder = path_parent(rules->arena, program);

	for (size_t i = 0; i < nitems(installation_paths); i++) {
		if (!allow(rules, AT_FDCWD,
			arena_printf(rules->arena, "%s/%s", folder, installation_paths[i]), 0))
			return false;
	}
	return true;
}

static const char *
fill(struct landlock_rules *rules, const char *program, const char *const *secret_paths)
{
	const char *target = path_resolve(rules->arena, program), *error;
	bool ok = true;

	if (target == NULL)
		return strerror(errno);
	if ((error = withhold(rules, secret_paths)) != NULL)
		return error;
	for (size_t i = 0; ok && i < nitems(system_paths); i++)
		ok = allow(rules, AT_FDCWD, system_paths[i], 0);

	/* The program of a virtual environment is a link into another installation. */
	if (ok && allow_installation(rules, program) && allow_installation(rules, target))
		return NULL;
	return arena_printf(rules->arena, "its files cannot be confined: %s", strerror(errno));
}

int
confine_prepare(
    struct arena *arena, const char *program, const char *const *secret_paths, const char **error)
{
	struct landlock_ruleset_attr handled = { .handled_access_fs = ACCESS_ALL };
	struct landlock_rules rules = { .arena = arena,
		.file_access = ACCESS_FILE,
		.folder_access = ACCESS_LIST | ACCESS_FILE };

	rules.fd = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
	if (rules.fd < 0) {
		*error = arena_printf(
		    arena, "it cannot be confined without Landlock: %s", strerror(errno));
		return -1;
	}
	if ((*error = fill(&rules, program, secret_paths)) != NULL) {
		close(rules.fd);
		return -1;
	}
	return rules.fd;
}

static bool
enter(int rules)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	/* With no new privileges, root does not get its capabilities back from execve(). */
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	    syscall(SYS_capset, &header, none) == 0 &&
	    syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}

bool
confine_enter(int rules)
{
	return enter(rules) && seccomp_allow_computing();
}

long
confine_version(void)
{
	return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

const char *
confine_program(struct arena *arena, const char *const *secret_paths, long version)
{
	uint64_t sockets = version >= SOCKET_SINCE ? ACCESS_SOCKET : 0;
	uint64_t truncation = version >= TRUNCATE_SINCE ? ACCESS_TRUNCATE : 0;
	struct landlock_rules rules = { .arena = arena,
		.file_access = ACCESS_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | truncation,
		.folder_access =
		    ACCESS_ALL | truncation | (version >= REFER_SINCE ? ACCESS_REFER : 0),
		.allows_devices = true };
	const struct {
		uint64_t files, network, scopes;
	} handled = { rules.folder_access | sockets, 0,
		version >= SCOPE_SINCE ? SCOPE_SIGNAL | SCOPE_ABSTRACT_SOCKET : 0 };
	const char *error;

	rules.fd = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
	if (rules.fd < 0)
		return arena_printf(arena, "the kernel offers no Landlock: %s", strerror(errno));
	if ((error = withhold(&rules, secret_paths)) != NULL)
		return error;
	withhold_target(&rules, "/");
	withhold_target(&rules, "/dev");
	if (allow(&rules, AT_FDCWD, "/", 0) && enter(rules.fd) &&
	    (truncation != 0 || seccomp_refuse_truncate()) &&
	    (sockets != 0 || seccomp_refuse_unix_sockets()))
		return NULL;
	return strerror(errno);
}
