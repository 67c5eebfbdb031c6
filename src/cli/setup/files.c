#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/runtime.h"
#include "cli/setup/files.h"

#define SECRET_MODE 0600
#define SECRET_FOLDER_MODE 0700

/* The configuration holds no secret, and the service's own user must read it. */
#define CONFIG_MODE 0644
#define CONFIG_FOLDER_MODE 0755

EMBED_TEXT(sample_config, "../etc/facetd.conf");

static bool
refuse(const char *verb, const char *path)
{
	complain("cannot %s %s: %s%s", verb, path, strerror(errno),
	    errno == EACCES && geteuid() != 0 ? "; run setup with sudo" : "");
	return false;
}

static const char *
free_backup_name(struct arena *arena, const char *path)
{
	const char *name = arena_printf(arena, "%s.old", path);
	struct stat file;

	for (int number = 2; lstat(name, &file) == 0; number++)
		name = arena_printf(arena, "%s.old.%d", path, number);
	return name;
}

static bool
check_writable(struct arena *arena, const char *path)
{
	const char *folder = path_parent(arena, path);

	while (access(folder, F_OK) != 0 && errno == ENOENT && strchr(folder, '/') != NULL)
		folder = path_parent(arena, folder);
	return access(folder, W_OK | X_OK) == 0 || errno == ENOENT || refuse("write in", folder);
}

bool
setup_plan_file(struct arena *arena, struct planned_file *file)
{
	struct stat link;
	struct str old;

	/* A link is followed, since renaming would replace the link itself. */
	if (lstat(file->path, &link) == 0 && S_ISLNK(link.st_mode)) {
		const char *target = path_resolve(arena, file->path);

		if (target == NULL)
			return refuse("follow the link", file->path);
		file->path = target;
	}
	if (!config_read_bytes(arena, file->path, CONFIG_MAX_BYTES, &old)) {
		if (errno != ENOENT)
			return refuse("read", file->path);
		file->action = FILE_CREATE;
	} else if (file->is_secret ?
		str_eq(config_secret_in(old), config_secret_in(file->contents)) :
		str_eq(old, file->contents)) {
		file->action = FILE_KEEP;
	} else if (old.len == 0) {
		file->action = FILE_CREATE;
	} else if (!file->is_secret && str_is(old, sample_config)) {
		file->action = FILE_REPLACE_SAMPLE;
	} else {
		file->action = FILE_REPLACE;
		file->backup = free_backup_name(arena, file->path);
	}
	return file->action == FILE_KEEP || check_writable(arena, file->path);
}

static bool
make_folder(struct arena *arena, const char *path, mode_t mode)
{
	if (access(path, F_OK) == 0)
		return true;
	return errno == ENOENT &&
	    make_folder(arena, path_parent(arena, path), CONFIG_FOLDER_MODE) &&
	    mkdir(path, mode) == 0 && chmod(path, mode) == 0;
}

/* The password must be on the disk before the database takes it. */
static bool
sync_folder(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return false;
	fsync(fd);
	return close(fd) == 0;
}

static bool
put_in_place(struct arena *arena, const struct planned_file *file)
{
	char *temporary = arena_printf(arena, "%s.XXXXXX", file->path);
	int fd = mkostemp(temporary, O_CLOEXEC), cause;
	bool is_done;

	if (fd < 0)
		return false;
	errno = ENOSPC; /* the cause of a short write, which sets none */
	is_done =
	    write(fd, file->contents.ptr, file->contents.len) == (ssize_t)file->contents.len &&
	    fchmod(fd, file->is_secret ? SECRET_MODE : CONFIG_MODE) == 0 && fsync(fd) == 0 &&
	    (file->action != FILE_REPLACE || link(file->path, file->backup) == 0) &&
	    rename(temporary, file->path) == 0;
	cause = errno;
	close(fd);
	if (!is_done)
		unlink(temporary);
	errno = cause;
	return is_done;
}

/* A group may have been given a secret on purpose, but not all the world. */
static bool
close_to_others(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 &&
	    ((file.st_mode & S_IRWXO) == 0 || chmod(path, SECRET_MODE) == 0 || errno == EROFS);
}

bool
setup_write_file(struct arena *arena, const struct planned_file *file)
{
	const char *folder = path_parent(arena, file->path);

	if (file->action == FILE_KEEP)
		return !file->is_secret || close_to_others(file->path) ||
		    refuse("protect", file->path);
	if (!make_folder(arena, folder, file->is_secret ? SECRET_FOLDER_MODE : CONFIG_FOLDER_MODE))
		return refuse("make", folder);
	return (put_in_place(arena, file) && sync_folder(folder)) || refuse("write", file->path);
}
