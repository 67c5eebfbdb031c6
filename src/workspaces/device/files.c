#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "workspaces/device/files.h"

#define JSON_MAX_BYTES ((size_t)16 * 1024 * 1024)

static void *
fail_on(struct device_job *job, const char *action, const char *path)
{
	return fail(&job->failure, "file_error", "Cannot %s %s: %s", action, path, strerror(errno));
}

bool
files_is_folder(const char *path)
{
	struct stat file;

	return path != NULL && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

const char *
files_make_folder(struct device_job *job, const char *path, unsigned mode)
{
	const char *real;

	if (!files_is_folder(path) &&
	    files_make_folder(job, path_parent(job->arena, path), 0777) == NULL)
		return NULL;
	if ((mkdir(path, mode) != 0 && !files_is_folder(path)) ||
	    (real = path_resolve(job->arena, path)) == NULL)
		return fail_on(job, "make the folder", path);
	return real;
}

const struct json *
files_read_json(struct device_job *job, const char *path)
{
	const struct json *value = NULL;
	const char *error;
	struct str text;

	if (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
		return json_null();
	if ((error = config_load_file(job->arena, path, JSON_MAX_BYTES, &text)) != NULL)
		return fail(&job->failure, "file_error", "%s %s", path, error);
	if (json_is(value = json_read(job->arena, text, &error), JSON_OBJECT))
		return value;
	return fail(&job->failure, "file_error", "%s is not a JSON object%s%s", path,
	    value == NULL ? ": " : "", value == NULL ? error : "");
}

static bool
write_through(const char *path, struct str contents)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	bool is_written;

	errno = fd >= 0 ? ENOSPC : errno; /* a short write sets none */
	is_written = fd >= 0 && write(fd, contents.ptr, contents.len) == (ssize_t)contents.len &&
	    fsync(fd) == 0;
	return fd >= 0 && close(fd) == 0 && is_written;
}

bool
files_replace(struct device_job *job, const char *path, struct str contents)
{
	const char *draft = arena_printf(job->arena, "%s.new", path);

	if (write_through(draft, contents) && rename(draft, path) == 0)
		return true;
	fail_on(job, "write", path);
	unlink(draft);
	return false;
}

static void
close_lock(void *fd)
{
	close(*(int *)fd);
}

/* Unlike flock(), this kind of lock is not shared with a child that has yet to exec. */
bool
files_lock(struct device_job *job, const char *path, const char *if_taken)
{
	int *fd = ARENA_NEW(job->arena, int);

	if ((*fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
		return fail_on(job, "open", path);
	arena_defer(job->arena, close_lock, fd);
	return lockf(*fd, F_TLOCK, 0) == 0 || fail(&job->failure, "busy", "%s", if_taken) != NULL;
}
