#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "process/child.h"
#include "workspaces/device/program.h"

#define CHUNK 16384
#define OUTPUT_MAX_BYTES ((size_t)8 * 1024 * 1024)
#define STDERR_TAIL_BYTES 600
#define STOP_MS 2000

/* Past the bound, what it prints is read and dropped. */
struct program_output {
	int fd;
	struct event *readable;
	struct buf text;
};

/* False once there is no more for now. */
static bool
read_chunk(struct program_output *stream)
{
	char chunk[CHUNK];
	ssize_t count = read(stream->fd, chunk, sizeof(chunk));

	if (count == 0 || (count < 0 && errno != EAGAIN))
		event_del(stream->readable);
	if (count <= 0 || stream->text.len >= OUTPUT_MAX_BYTES)
		return false;
	buf_add(&stream->text, (struct str){ chunk, (size_t)count });
	return true;
}

static void
on_readable(evutil_socket_t fd UNUSED, short what UNUSED, void *stream)
{
	read_chunk(stream);
}

static void
follow(struct program_output *stream, const struct device_job *job, int fd)
{
	*stream = (struct program_output){ .fd = fd, .text.arena = job->arena };
	stream->readable = must(
	    event_new(job->device->reactor->base, fd, EV_READ | EV_PERSIST, on_readable, stream));
	event_add(stream->readable, NULL);
}

/* What the program left running may hold the pipe open, so its end is not waited for. */
static struct str
finish(struct program_output *stream)
{
	while (read_chunk(stream))
		continue;
	event_free(stream->readable);
	return buf_str(&stream->text);
}

const char *const *
program_join(struct arena *arena, const char *const *first, const char *const *second)
{
	const char **all = NULL;
	size_t count = 0;

	for (; *first != NULL; first++)
		*ARENA_PUSH(arena, all, count) = *first;
	for (; *second != NULL; second++)
		*ARENA_PUSH(arena, all, count) = *second;
	*ARENA_PUSH(arena, all, count) = NULL;
	return all;
}

static int
await_status(struct device_job *job, struct child *child, int64_t timeout_ms)
{
	if (child_await_end(child, job->task, clock_ms() + timeout_ms))
		return child_status(child);
	child_stop_program(child);
	if (!child_await_end(child, job->task, clock_ms() + STOP_MS))
		child_kill(child);
	return PROGRAM_TIMED_OUT;
}

struct program_result
program_run(
    struct device_job *job, const char *folder, int64_t timeout_ms, const char *const *words)
{
	struct program_result end = { .status = 127 };
	struct program_output output, errors;
	struct str tail;
	struct child *child = child_start_program(job->device->reactor,
	    &(struct child_program){ .argv = words,
		.environment = (const char *const *)environ,
		.folder = folder,
		.isolation = CHILD_DETACHED },
	    &end.error);

	if (child == NULL)
		return end;
	child_close_input(child);
	follow(&output, job, child_pipe(child, STDOUT_FILENO));
	follow(&errors, job, child_pipe(child, STDERR_FILENO));
	end.status = await_status(job, child, timeout_ms);
	end.output = finish(&output);
	tail = str_trim(finish(&errors), STR_BLANKS);
	child_free(child);

	if (end.status == PROGRAM_TIMED_OUT)
		end.error = arena_printf(
		    job->arena, "it was stopped after %" PRId64 " s", timeout_ms / 1000);
	else if (tail.len == 0)
		end.error = arena_printf(job->arena, "it ended with status %d", end.status);
	else
		end.error = arena_cstr(job->arena,
		    str_slice(tail, tail.len - MIN(tail.len, STDERR_TAIL_BYTES), tail.len));
	return end;
}
