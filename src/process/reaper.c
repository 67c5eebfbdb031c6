#include <dirent.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/str.h"
#include "process/reaper.h"

struct reaper {
	pid_t program; /* and its process group */
	bool has_ended;
	int status;
};

/* False once no descendant is left. */
static bool
reap(struct reaper *reaper)
{
	pid_t pid;
	int status;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (pid != reaper->program || reaper->has_ended)
			continue;
		reaper->has_ended = true;
		reaper->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return pid == 0;
}

/* The signal that came, or -1. */
static int
await_signal(int64_t until)
{
	int64_t left = until - clock_ms();
	struct timespec timeout = { 0 };
	sigset_t all;

	if (left > 0)
		timeout = (struct timespec){ left / 1000, left % 1000 * 1000000 };
	sigfillset(&all);
	return sigtimedwait(&all, NULL, until == CLOCK_NEVER ? NULL : &timeout);
}

/* Returns when it is time to kill whatever is left. */
static void
watch(struct reaper *reaper)
{
	int64_t until = CLOCK_NEVER;
	bool has_warned = false;

	/* A launcher dies of SIGTERM at once, while the server under it is still tidying up. */
	while (reap(reaper) && (!reaper->has_ended || has_warned)) {
		int number = await_signal(until);

		if (number == REAPER_KILL || (has_warned && clock_ms() >= until))
			return;
		if (number == REAPER_STOP && until == CLOCK_NEVER) {
			until = clock_ms() + REAPER_WAIT_MS;
		} else if (clock_ms() >= until) {
			kill(-reaper->program, SIGTERM);
			has_warned = true;
			until = clock_ms() + REAPER_WAIT_MS;
		}
	}
}

/* waitid() succeeds only for a child, whose process ID cannot be reused until it is reaped. */
static void
kill_children(void)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	siginfo_t info;
	int64_t pid;

	if (processes == NULL)
		return;
	while ((entry = readdir(processes)) != NULL) {
		if (str_to_int(str_from(entry->d_name), &pid) &&
		    waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
			kill((pid_t)pid, SIGKILL);
	}
	closedir(processes);
}

static _Noreturn void
run_reaper(pid_t program)
{
	struct reaper reaper = { .program = program };

	close_range(0, ~0U, 0);
	watch(&reaper);
	if (!reaper.has_ended)
		kill(-program, SIGKILL);

	/* Each round orphans the next generation, which the reaper then inherits. */
	while (reap(&reaper)) {
		kill_children();
		await_signal(clock_ms() + 10);
	}
	_exit(reaper.status);
}

bool
reaper_fork(pid_t daemon)
{
	pid_t reaper = getpid(), program;

	/* With its own name, the reaper survives a killall of the daemon and can clean up. */
	if (setsid() < 0 || prctl(PR_SET_NAME, "mcp-keeper") < 0 ||
	    prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 || prctl(PR_SET_PDEATHSIG, REAPER_KILL) < 0 ||
	    getppid() != daemon || (program = fork()) < 0)
		return false;
	if (program > 0)
		run_reaper(program);
	return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == reaper;
}
