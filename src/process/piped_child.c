#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <event2/buffer.h>

#include "base/log.h"
#include "process/piped_child.h"
#include "process/reaper.h"

#define CHUNK 65536 /* all that a pipe holds */
#define EXIT_GRACE_MS 1000
#define END_MS (2 * REAPER_WAIT_MS + 1000)

/* Limits on standard error.  The pause between reads makes a flood cheap for the daemon. */
#define LINE_BYTES 1000
#define WINDOW_LINES 100
#define WINDOW_MS 10000
#define PAUSE_MS 10

struct piped_child {
	const char *name;
	struct child *child;
	void (*on_output)(void *arg, struct str);
	void *arg;
	struct evbuffer *unsent;
	struct event *readable, *writable;
	bool has_closed_output;

	/* Standard error. */
	struct event *stderr_readable, *stderr_pause;
	char line[LINE_BYTES], last_line[LINE_BYTES];
	size_t length, last_length;
	int64_t window_start, lines;
};

static void
log_line(struct piped_child *p)
{
	struct str line = str_trim((struct str){ p->line, p->length }, "\r");

	p->length = 0;
	if (line.len == 0)
		return;
	memcpy(p->last_line, line.ptr, p->last_length = line.len);
	if (++p->lines <= WINDOW_LINES)
		log_info("%s says: %.*s", p->name, STR_ARG(line));
	else if (p->lines == WINDOW_LINES + 1)
		log_warning("%s writes too much to its standard error; some is left out", p->name);
}

/* False at the end of the stream. */
static bool
read_stderr(struct piped_child *p)
{
	char chunk[CHUNK];
	ssize_t count = read(child_pipe(p->child, STDERR_FILENO), chunk, sizeof(chunk));

	if (count <= 0)
		return count < 0 && errno == EAGAIN;
	if (clock_ms() - p->window_start > WINDOW_MS) {
		p->window_start = clock_ms();
		p->lines = 0;
	}
	for (ssize_t i = 0; i < count; i++) {
		if (chunk[i] == '\n')
			log_line(p);
		else if (p->length < sizeof(p->line))
			p->line[p->length++] = chunk[i];
	}
	return true;
}

/* Reading and pausing take turns. */
static void
on_stderr(evutil_socket_t fd UNUSED, short what, void *arg)
{
	struct piped_child *p = arg;

	if (what == EV_TIMEOUT)
		event_add(p->stderr_readable, NULL);
	else if (read_stderr(p))
		evtimer_add(p->stderr_pause, TIMEOUT(PAUSE_MS));
}

/* One chunk at a time, so that other events get their turn. */
static void
on_readable(evutil_socket_t fd, short what UNUSED, void *arg)
{
	struct piped_child *p = arg;
	char chunk[CHUNK];
	ssize_t count = read(fd, chunk, sizeof(chunk));

	if (count > 0) {
		p->on_output(p->arg, (struct str){ chunk, (size_t)count });
	} else if (count == 0 || errno != EAGAIN) {
		p->has_closed_output = true;
		event_del(p->readable);
		p->on_output(p->arg, STR_NONE);
	}
}

/* A failed write is not reported: the owner sees the output end, or its request time out. */
static void
on_writable(evutil_socket_t fd, short what UNUSED, void *arg)
{
	struct piped_child *p = arg;

	if (evbuffer_write(p->unsent, fd) < 0 && errno != EAGAIN)
		evbuffer_drain(p->unsent, piped_child_unsent(p));
	if (piped_child_unsent(p) > 0)
		event_add(p->writable, NULL);
}

struct piped_child *
piped_child_start(struct reactor *reactor, const char *name, const struct child_program *program,
    void (*on_output)(void *arg, struct str), void *arg, const char **error)
{
	struct child *child = child_start_program(reactor, program, error);
	struct event_base *base = reactor->base;
	struct piped_child *p;

	if (child == NULL)
		return NULL;
	p = xcalloc(1, sizeof(*p));
	*p = (struct piped_child){ name, child, on_output, arg, .unsent = must(evbuffer_new()) };
	p->writable =
	    must(event_new(base, child_pipe(child, STDIN_FILENO), EV_WRITE, on_writable, p));
	p->readable = must(event_new(
	    base, child_pipe(child, STDOUT_FILENO), EV_READ | EV_PERSIST, on_readable, p));
	p->stderr_readable =
	    must(event_new(base, child_pipe(child, STDERR_FILENO), EV_READ, on_stderr, p));
	p->stderr_pause = must(evtimer_new(base, on_stderr, p));
	event_add(p->stderr_readable, NULL);
	event_add(p->readable, NULL);
	return p;
}

void
piped_child_free(struct piped_child *p)
{
	if (p == NULL)
		return;
	read_stderr(p);
	log_line(p);
	event_free(p->readable);
	event_free(p->writable);
	event_free(p->stderr_readable);
	event_free(p->stderr_pause);
	evbuffer_free(p->unsent);
	child_free(p->child);
	free(p);
}

struct child *
piped_child_process(const struct piped_child *p)
{
	return p->child;
}

void
piped_child_send(struct piped_child *p, struct str message, char terminator)
{
	evbuffer_add(p->unsent, message.ptr, message.len);
	evbuffer_add(p->unsent, &terminator, 1);
	event_active(p->writable, EV_WRITE, 0);
}

size_t
piped_child_unsent(const struct piped_child *p)
{
	return evbuffer_get_length(p->unsent);
}

const char *
piped_child_stop(struct piped_child *p, struct task *task, struct arena *arena, bool kills)
{
	event_del(p->writable);

	/* A program may close its output on the way out, before it says why it is going. */
	if (p->has_closed_output)
		child_await_end(p->child, task, clock_ms() + EXIT_GRACE_MS);
	if (kills)
		child_kill(p->child);
	else
		child_stop_program(p->child);
	if (!child_await_end(p->child, task, clock_ms() + END_MS))
		return NULL;
	read_stderr(p);
	log_line(p);
	return arena_printf(arena, "status %d%s%.*s", child_status(p->child),
	    p->last_length > 0 ? "; last line of stderr: " : "", (int)p->last_length, p->last_line);
}
