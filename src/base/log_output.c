#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <event2/buffer.h>
#include <event2/event.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/log_output.h"
#include "base/metrics.h"

#define BACKLOG_MAX ((size_t)4 << 20)
#define RETRY_MS 20
#define FINAL_FLUSH_MS 1000

static struct metric_family dropped_lines = { "facetd_log_lines_dropped_total",
	"Lines of the log that its reader was too slow for.", .kind = METRIC_COUNTER };

static struct evbuffer *backlog; /* NULL unless attached */
static struct event *flusher;
static bool is_file;
static size_t dropped;

static bool
is_writable(int wait_ms)
{
	return is_file ||
	    poll(&(struct pollfd){ .fd = STDERR_FILENO, .events = POLLOUT }, 1, wait_ms) > 0;
}

/*
 * O_NONBLOCK would bind all who share the descriptor.  But a pipe or a socket that polls as
 * writable takes PIPE_BUF bytes at once, and whole lines then stay whole among others' too.
 */
static void
write_some(void)
{
	size_t size = evbuffer_get_length(backlog);
	const char *bytes, *line_end;
	ssize_t count;

	size = is_file || size < PIPE_BUF ? size : PIPE_BUF;
	bytes = must(evbuffer_pullup(backlog, (ssize_t)size));
	if ((line_end = memrchr(bytes, '\n', size)) != NULL)
		size = (size_t)(line_end - bytes) + 1;
	if ((count = write(STDERR_FILENO, bytes, size)) >= 0 || (errno != EINTR && errno != EAGAIN))
		evbuffer_drain(backlog, count >= 0 ? (size_t)count : size);
}

void
log_output_flush(void)
{
	if (backlog == NULL)
		return;
	while (evbuffer_get_length(backlog) > 0 && is_writable(0))
		write_some();
	if (evbuffer_get_length(backlog) > 0)
		evtimer_add(flusher, TIMEOUT(RETRY_MS));
}

static void
on_flush(evutil_socket_t fd UNUSED, short what UNUSED, void *arg UNUSED)
{
	size_t count = dropped;

	log_output_flush();
	if (count > 0 && evbuffer_get_length(backlog) == 0) {
		dropped = 0;
		log_warning("%zu lines of the log were dropped, since nothing read it", count);
	}
}

void
log_output_add(struct str line, bool is_urgent)
{
	if (backlog == NULL) {
		fwrite(line.ptr, 1, line.len, stderr);
	} else if (evbuffer_get_length(backlog) > BACKLOG_MAX) {
		dropped++;
		metric_count(&dropped_lines, NULL, NULL);
	} else {
		if (evbuffer_get_length(backlog) == 0)
			event_active(flusher, EV_TIMEOUT, 0);
		evbuffer_add(backlog, line.ptr, line.len);
		if (is_urgent)
			log_output_flush();
	}
}

void
log_output_attach(struct event_base *base)
{
	struct stat file;

	is_file = fstat(STDERR_FILENO, &file) != 0 || S_ISREG(file.st_mode);
	backlog = must(evbuffer_new());
	flusher = must(evtimer_new(base, on_flush, NULL));
}

void
log_output_detach(void)
{
	if (backlog == NULL)
		return;
	while (evbuffer_get_length(backlog) > 0 && is_writable(FINAL_FLUSH_MS))
		write_some();
	event_free(flusher);
	evbuffer_free(backlog);
	backlog = NULL;
}
