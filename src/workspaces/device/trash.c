#include <unistd.h>
#include <utime.h>

#include "base/uuid.h"
#include "workspaces/device/files.h"
#include "workspaces/device/git.h"
#include "workspaces/device/state.h"
#include "workspaces/device/trash.h"

/* No branch's folder can have this name, since it begins with a dot. */
static const char *
trash_of(const struct device_job *job, const struct json *project)
{
	return arena_printf(job->arena, "%s/.trash", state_project_folder(job, project));
}

const char *
trash_put(struct device_job *job, const struct json *workspace, const struct json *project)
{
	const char *path = json_get_cstr(workspace, "worktreePath"), *place;
	const char *trash = files_make_folder(job, trash_of(job, project), 0700);
	struct program_result end;

	if (trash == NULL)
		return NULL;
	place = arena_printf(
	    job->arena, "%s%s-%.8s", trash, strrchr(path, '/'), uuid_random(job->arena));

	/* The age counts from now.  mv also works if the root has moved to another disk. */
	utime(path, NULL);
	end = program_run(job, "/", GIT_MS, WORDS("mv", "-T", "--", path, place));
	if (end.status != 0)
		return fail(&job->failure, "file_error", "Cannot move %s to %s: %s", path, place,
		    end.error);

	/* Its .git file would otherwise point at a later worktree of the same name. */
	unlink(arena_printf(job->arena, "%s/.git", place));
	return place;
}

void
trash_expire(struct device_job *job, const struct json *project)
{
	const char *trash = trash_of(job, project), *age = "+" TRASH_DAYS;

	if (files_is_folder(trash))
		program_run(job, trash, GIT_MS,
		    WORDS("find", ".", "-mindepth", "1", "-maxdepth", "1", "-mtime", age, "-exec",
			"rm", "-rf", "--", "{}", "+"));
}
