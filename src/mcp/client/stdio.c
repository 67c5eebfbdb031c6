/*
 * The backend for a server that runs as a child process.
 *
 * A child that serves one call at a time answers nothing else meanwhile, so silence
 * alone proves no hang.  The child is pinged only once a call is abandoned, and must
 * then send any response before that request's `patience' runs out.
 */
#include <string.h>
#include <sys/param.h>

#include <event2/buffer.h>

#include "base/log.h"
#include "mcp/client/backend.h"
#include "process/piped_child.h"

#define MAX_UNSENT ((size_t)16 << 20)
#define MAX_BANNER_LINES 100
#define LONGEST_CALL_MS ((int64_t)3600 * 1000)

struct mcp_pipes {
	const struct child_program *program;
	struct piped_child *child;
	struct evbuffer *line;
	struct event *ping_timer;
	int banner_lines;
};

static void
on_ping_timeout(evutil_socket_t fd UNUSED, short what UNUSED, void *client)
{
	mcp_client_fail(client, "has stopped answering");
}

static void
take_line(struct mcp_client *client, struct str line)
{
	struct mcp_pipes *p = client->transport;
	enum mcp_kind kind = mcp_client_receive(client, line);

	if (kind == MCP_RESPONSE)
		evtimer_del(p->ping_timer);
	if (kind != MCP_MALFORMED || str_trim(line, STR_BLANKS).len == 0)
		return;

	/* Launchers print banners.  Later on, such a line may be what is left of a reply. */
	if (client->is_open || ++p->banner_lines > MAX_BANNER_LINES)
		mcp_client_fail(client, MCP_CLIENT_GARBAGE);
	else if (p->banner_lines == 1)
		log_warning("%s prints other things than MCP to its standard output", client->name);
}

static void
on_output(void *arg, struct str rest)
{
	struct mcp_client *client = arg;
	struct mcp_pipes *p = client->transport;

	if (rest.ptr == NULL) {
		mcp_client_fail(client, "has ended");
		return;
	}
	while (rest.len > 0 && client->error[0] == '\0') {
		const char *end = memchr(rest.ptr, '\n', rest.len);
		size_t taken = end != NULL ? (size_t)(end - rest.ptr) + 1 : rest.len, length;

		evbuffer_add(p->line, rest.ptr, taken);
		rest = str_slice(rest, taken, rest.len);
		if ((length = evbuffer_get_length(p->line)) > MCP_CLIENT_MAX_MESSAGE) {
			mcp_client_fail(client, MCP_CLIENT_TOO_LONG);
		} else if (end != NULL) {
			take_line(
			    client, (struct str){ (char *)evbuffer_pullup(p->line, -1), length });
			evbuffer_drain(p->line, length);
		}
	}
}

static bool
is_backed_up(const struct mcp_pipes *p)
{
	return piped_child_unsent(p->child) > MAX_UNSENT;
}

static void
send_line(struct mcp_client *client, struct task *task UNUSED, struct str text)
{
	struct mcp_pipes *p = client->transport;

	if (client->error[0] == '\0' && !is_backed_up(p))
		piped_child_send(p->child, text, '\n');
}

static void
send_request(struct mcp_client *client, struct mcp_inflight *inflight)
{
	if (is_backed_up(client->transport))
		inflight->reply.error = "is not reading its input";
	send_line(client, NULL, inflight->text);
	while (!mcp_inflight_is_complete(inflight) &&
	    task_park(inflight->task, inflight->request->until) == TASK_READY)
		continue;
}

static void
abandon(struct mcp_client *client, const struct mcp_inflight *inflight)
{
	struct mcp_pipes *p = client->transport;
	int64_t left = MIN(task_deadline(inflight->task) - clock_ms(), LONGEST_CALL_MS);
	struct timeval patience = clock_timeval(MAX(left, 0) + inflight->request->patience_ms);

	mcp_client_cancel(client, inflight);
	if (!mcp_inflight_is_call(inflight) || evtimer_pending(p->ping_timer, NULL))
		return;
	send_line(client, NULL,
	    mcp_client_compose(client, inflight->arena,
		client->revision >= MCP_STATELESS ? "server/discover" : "ping", NULL));
	evtimer_add(p->ping_timer, &patience);
}

static void
subscribe(struct mcp_client *client, struct str request)
{
	if (request.len > 0)
		send_line(client, NULL, request);
}

static void
release(void *arg)
{
	struct mcp_pipes *p = arg;

	if (p->child == NULL)
		return;
	event_free(p->ping_timer);
	evbuffer_free(p->line);
	piped_child_free(p->child);
	*p = (struct mcp_pipes){ .program = p->program };
}

static void
start(struct mcp_client *client)
{
	struct mcp_pipes *p = client->transport;
	const char *cause;

	if (p->child != NULL &&
	    !child_await_end(piped_child_process(p->child), client->owner, clock_ms())) {
		mcp_client_fail(client, "cannot be started while its last process lasts");
		return;
	}
	release(p);
	p->child =
	    piped_child_start(client->reactor, client->name, p->program, on_output, client, &cause);
	if (p->child == NULL) {
		log_warning("%s: %s", client->name, cause);
		mcp_client_fail(client, "cannot be started");
		return;
	}
	p->line = must(evbuffer_new());
	p->ping_timer = must(evtimer_new(client->reactor->base, on_ping_timeout, client));
}

static const char *
stop(struct mcp_client *client, struct arena *arena, bool has_failed)
{
	struct mcp_pipes *p = client->transport;
	const char *detail;

	if (p->child == NULL)
		return NULL;
	evtimer_del(p->ping_timer);
	if ((detail = piped_child_stop(p->child, client->owner, arena, has_failed)) != NULL)
		release(p);
	return detail;
}

struct mcp_client *
mcp_client_of_program(
    struct reactor *reactor, const char *name, const struct child_program *program)
{
	static const struct mcp_backend backend = { .connect = start,
		.send_request = send_request,
		.abandon = abandon,
		.send = send_line,
		.listen = subscribe,
		.disconnect = stop };
	struct mcp_client *client =
	    mcp_client_new(reactor, name, &backend, sizeof(struct mcp_pipes));
	struct mcp_pipes *p = client->transport;

	p->program = program;
	arena_defer(client->arena, release, p);
	return client;
}
