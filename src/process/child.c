#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/child.h"
#include "process/confine.h"
#include "process/reaper.h"

#define STREAMS 3
#define CHUNK 16384
#define POLL_MS 10 /* for the end of a child that has no pidfd */

struct child {
	struct reactor *reactor;
	pid_t pid; /* 0 once it is reaped */
	bool killed, stopping;
	bool is_freed; /* by its owner, so it is destroyed when it is reaped */
	bool is_reaper, is_detached;
	int status;
	int pidfd;
	struct event *ended;
	int pipes[STREAMS]; /* our ends, by the child's descriptor numbers */
	void (*cleanup)(void *);
	void *cleanup_arg;
};

static void
close_all(const int *fds, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fds[i] >= 0)
			close(fds[i]);
	}
}

static bool
open_pipes(int ours[STREAMS], int theirs[STREAMS])
{
	for (int i = 0; i < STREAMS; i++) {
		int ends[2];

		if (pipe2(ends, O_CLOEXEC) < 0)
			return false;
		ours[i] = ends[i == STDIN_FILENO];
		theirs[i] = ends[i != STDIN_FILENO];
		fcntl(ours[i], F_SETFL, O_NONBLOCK);
	}
	return true;
}

/* The pipes first move above 2, since one may have taken a standard stream that was closed. */
static bool
take_descriptors(int pipes[STREAMS])
{
	for (int i = 0; i < STREAMS; i++) {
		if ((pipes[i] = fcntl(pipes[i], F_DUPFD, STREAMS)) < 0)
			return false;
	}
	for (int i = 0; i < STREAMS; i++) {
		if (dup2(pipes[i], i) < 0)
			return false;
	}
	return close_range(STREAMS, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
}

static bool
limit(int resource, rlim_t most)
{
	struct rlimit now;

	if (getrlimit(resource, &now) < 0)
		return false;
	now.rlim_cur = now.rlim_max = most < now.rlim_max ? most : now.rlim_max;
	return setrlimit(resource, &now) == 0;
}

static _Noreturn void
exit_with_error(const int pipes[STREAMS], const char *step, const char *error)
{
	_exit(dprintf(pipes[STDERR_FILENO], "%s: %s\n", step, error) < 0 ? 126 : 127);
}

static _Noreturn void
become_worker(const struct child_options *options, pid_t daemon, int pipes[STREAMS], int rules)
{
	static char *const no_environment[] = { NULL };
	const char *step = "cannot be confined";
	sigset_t none;

	/*
	 * Nobody reads the worker's standard error while it runs, so writes to that must not block.
	 * A session of its own keeps the worker from the daemon's terminal.
	 */
	sigemptyset(&none);
	if (fcntl(pipes[STDERR_FILENO], F_SETFL, O_NONBLOCK) == 0 &&
	    (rules = fcntl(rules, F_DUPFD, STREAMS)) >= 0 && take_descriptors(pipes) &&
	    setsid() >= 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
	    prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == daemon && limit(RLIMIT_CORE, 0) &&
	    limit(RLIMIT_AS, options->memory) && confine_enter(rules)) {
		execve(options->argv[0], (char *const *)options->argv, no_environment);
		step = "cannot be run";
	}
	exit_with_error(pipes, step, strerrordesc_np(errno));
}

/* Start a new session, and restore the default action of every signal. */
static bool
reset_session(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	return setsid() >= 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

/* The Landlock rules are built here and not in the daemon, as that walks folders of any size. */
static _Noreturn void
become_program(const struct child_program *program, pid_t daemon, int pipes[STREAMS])
{
	const char *error;

	if ((program->isolation != CHILD_DETACHED && !reaper_fork(daemon)) || !reset_session() ||
	    !take_descriptors(pipes))
		exit_with_error(pipes, "cannot be started", strerrordesc_np(errno));
	if (program->isolation == CHILD_CONFINED &&
	    (error = confine_program(arena_new(), program->secret_paths, confine_version())) !=
		NULL)
		exit_with_error(pipes, "cannot be confined", error);
	if (chdir(program->folder) < 0)
		exit_with_error(pipes, "cannot enter its folder", strerrordesc_np(errno));
	environ = (char **)program->environment;
	execvp(program->argv[0], (char *const *)program->argv);
	exit_with_error(pipes, "its command cannot be run", strerrordesc_np(errno));
}

static void
reap(struct child *child)
{
	if (child->pid > 0 && waitpid(child->pid, &child->status, WNOHANG) != 0)
		child->pid = 0;
}

static void
watch_for_end(struct child *child)
{
	event_add(child->ended, child->pidfd >= 0 ? NULL : TIMEOUT(POLL_MS));
}

static void
destroy(struct child *child)
{
	if (child->cleanup != NULL)
		child->cleanup(child->cleanup_arg);
	child->reactor->unreaped_children--;
	event_free(child->ended);
	close_all(&child->pidfd, 1);
	close_all(child->pipes, STREAMS);
	free(child);
}

static void
on_ended(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct child *child = arg;

	reap(child);
	if (child->pid > 0)
		watch_for_end(child);
	else if (child->is_freed)
		destroy(child);
}

/* Returns in both processes, like fork().  In the new one, all signals are blocked. */
static struct child *
fork_with_pipes(int theirs[STREAMS])
{
	struct child *child = xcalloc(1, sizeof(*child));
	sigset_t all, before;

	*child = (struct child){ .pid = -1, .pidfd = -1, .pipes = { -1, -1, -1 } };
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	if (open_pipes(child->pipes, theirs))
		child->pid = fork();
	if (child->pid != 0)
		sigprocmask(SIG_SETMASK, &before, NULL);
	return child;
}

static struct child *
adopt(struct reactor *reactor, struct child *child, int theirs[STREAMS], const char **error)
{
	if (child->pid < 0 || (child->pidfd = (int)syscall(SYS_pidfd_open, child->pid, 0)) < 0)
		*error = strerror(errno);
	close_all(theirs, STREAMS);
	child->reactor = reactor;
	child->ended = must(event_new(
	    reactor->base, child->pidfd, child->pidfd >= 0 ? EV_READ : 0, on_ended, child));
	watch_for_end(child);
	if (child->pidfd >= 0)
		return child;
	child_free(child);
	return NULL;
}

struct child *
child_start(struct reactor *reactor, struct arena *arena, const struct child_options *options,
    const char **error)
{
	int rules = confine_prepare(arena, options->argv[0], options->secret_paths, error);
	int theirs[STREAMS] = { -1, -1, -1 };
	pid_t daemon = getpid();
	struct child *child;

	if (rules < 0)
		return NULL;
	if ((child = fork_with_pipes(theirs))->pid == 0)
		become_worker(options, daemon, theirs, rules);
	child = adopt(reactor, child, theirs, error);
	close(rules);
	return child;
}

struct child *
child_start_program(
    struct reactor *reactor, const struct child_program *program, const char **error)
{
	int theirs[STREAMS] = { -1, -1, -1 };
	pid_t daemon = getpid();
	struct child *child = fork_with_pipes(theirs);

	if (child->pid == 0)
		become_program(program, daemon, theirs);
	child->is_detached = program->isolation == CHILD_DETACHED;
	child->is_reaper = !child->is_detached;
	return adopt(reactor, child, theirs, error);
}

/* A detached program has no process group of its own until it has begun to run. */
static void
send_signal(const struct child *child, int number)
{
	if (child->pid > 0 && !(child->is_detached && kill(-child->pid, number) == 0))
		kill(child->pid, number);
}

void
child_close_input(struct child *child)
{
	close_all(&child->pipes[STDIN_FILENO], 1);
	child->pipes[STDIN_FILENO] = -1;
}

/* REAPER_STOP is SIGTERM, which suits a detached program too. */
void
child_stop_program(struct child *child)
{
	child_close_input(child);
	child->stopping = true;
	send_signal(child, REAPER_STOP);
}

int
child_pipe(const struct child *child, int number)
{
	return child->pipes[number];
}

int
child_status(const struct child *child)
{
	return WIFEXITED(child->status) ? WEXITSTATUS(child->status) :
					  128 + WTERMSIG(child->status);
}

void
child_defer(struct child *child, void (*cleanup)(void *), void *arg)
{
	child->cleanup = cleanup;
	child->cleanup_arg = arg;
}

/* The pipes stay open meanwhile, or a program that is stopping would die of SIGPIPE. */
void
child_free(struct child *child)
{
	if (child == NULL)
		return;
	if (!child->stopping)
		child_kill(child);
	child->is_freed = true;
	child->reactor->unreaped_children++;
	if (child->pid <= 0)
		destroy(child);
}

static enum child_io
await(struct task *task, int fd, short event, int64_t until)
{
	enum task_wait outcome = task_wait_fd(task, fd, event, until);

	if (outcome == TASK_READY)
		return CHILD_DONE;
	return outcome == TASK_TIMED_OUT ? CHILD_TIMED_OUT : CHILD_INTERRUPTED;
}

enum child_io
child_write(struct child *child, struct task *task, struct str text, int64_t until)
{
	int fd = child->pipes[STDIN_FILENO];
	enum child_io outcome = CHILD_DONE;

	while (text.len > 0 && outcome == CHILD_DONE) {
		ssize_t count = write(fd, text.ptr, text.len);

		if (count >= 0)
			text = str_slice(text, (size_t)count, text.len);
		else
			outcome = errno == EAGAIN ? await(task, fd, EV_WRITE, until) : CHILD_GONE;
	}
	return outcome;
}

enum child_io
child_read(struct child *child, struct task *task, struct buf *out, int64_t until)
{
	int fd = child->pipes[STDOUT_FILENO];
	enum child_io outcome;
	char chunk[CHUNK];

	while ((outcome = await(task, fd, EV_READ, until)) == CHILD_DONE) {
		ssize_t count = read(fd, chunk, sizeof(chunk));

		if (count > 0) {
			buf_add(out, (struct str){ chunk, (size_t)count });
			break;
		}
		if (count == 0 || errno != EAGAIN)
			return CHILD_GONE;
	}
	return outcome;
}

struct str
child_stderr_tail(struct child *child, struct arena *arena)
{
	char chunk[CHUNK];
	ssize_t count = read(child->pipes[STDERR_FILENO], chunk, sizeof(chunk));
	struct str rest = { chunk, count > 0 ? (size_t)count : 0 }, line, last = STR("");

	while (str_next_word(&rest, "\n", &line))
		last = line;
	return arena_str(arena, last);
}

bool
child_is_running(struct child *child)
{
	reap(child);
	return child->pid > 0 && !child->killed;
}

void
child_kill(struct child *child)
{
	send_signal(child, child->is_reaper ? REAPER_KILL : SIGKILL);
	child->killed = true;
}

bool
child_await_end(struct child *child, struct task *task, int64_t until)
{
	if (child->pid > 0)
		task_wait_fd(task, child->pidfd, EV_READ, until);
	reap(child);
	return child->pid == 0;
}
