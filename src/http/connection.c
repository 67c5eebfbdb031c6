#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/http.h>
#include <event2/listener.h>

#include "base/budget.h"
#include "base/clock.h"
#include "base/metrics.h"
#include "http/connection.h"
#include "http/refusal.h"
#include "http/tls.h"

#define SWEEP_INTERVAL_MS 100
#define GRACE_MS 1000 /* for what is under way when room is short, or in a drain */
#define MAX_UNREAD (HTTP_MAX_BODY + 2 * HTTP_MAX_HEAD)

/* evhttp takes a line off its input in two pieces, and makes three small blocks of a header. */
#define MAX_PIECES ((size_t)2 * HTTP_MAX_LINES)
#define PIECE_WEIGHT 64
#define MAX_LINGERING (2 * HTTP_MAX_HEAD) /* what a refused request may keep while it is told */

enum connection_state {
	ARRIVING, /* evhttp has yet to make its own connection */
	HANDSHAKING,
	IDLE,
	READING,
	SERVING,
	WRITING,
	CLOSING,
	STATES,
};

struct http_connection {
	TAILQ_ENTRY(http_connection) in_state, in_holders;
	struct http_connections *all;
	struct bufferevent *stream;
	struct evhttp_connection *raw;
	struct event *deferred; /* for work that cannot be done inside evhttp's callbacks */
	enum connection_state state;
	bool in_handshake; /* until its handshake is seen to have ended */
	int fd;
	int64_t since;
	size_t taken, pieces; /* what evhttp has parsed of the unfinished request */
	size_t weight; /* about the memory that this and the unread input take */
	bool lacks_room; /* it is closing, and is told so first */
	struct budget_claim reply; /* what its client has yet to take */
	void (*closed)(void *);
	void *closed_arg;
};

TAILQ_HEAD(connection_queue, http_connection);

struct http_connections {
	struct event_base *base;
	const struct http_limits *limits;
	struct connection_queue in[STATES];
	struct connection_queue holders; /* those with any weight */
	size_t count, handshakes, weight;
	struct http_connection **by_fd; /* evhttp keeps no pointer of ours */
	size_t fds;
	struct event *sweep;
	struct evconnlistener *paused;
	int64_t drained_by; /* CLOCK_NEVER until a drain */
};

static struct metric_family open_metric = {
	.name = "facetd_connections", .help = "Open HTTP connections.", .kind = METRIC_GAUGE
};
static struct metric_family dropped_metric = { .name = "facetd_connections_dropped_total",
	.help = "HTTP connections that were closed at a limit.",
	.kind = METRIC_COUNTER,
	.labels = { "limit" } };

static bool
is_draining(const struct http_connections *all)
{
	return all->drained_by != CLOCK_NEVER;
}

static void
sweep_soon(struct http_connections *all)
{
	if (!evtimer_pending(all->sweep, NULL))
		evtimer_add(all->sweep, TIMEOUT(SWEEP_INTERVAL_MS));
}

static void
accept_again(struct http_connections *all)
{
	if (all->paused == NULL || !TAILQ_EMPTY(&all->in[ARRIVING]) ||
	    all->handshakes >= HTTP_MAX_HANDSHAKES)
		return;
	evconnlistener_enable(all->paused);
	all->paused = NULL;
}

static void
end_handshake(struct http_connection *c)
{
	if (!c->in_handshake)
		return;
	c->in_handshake = false;
	c->all->handshakes--;
	accept_again(c->all);
}

static void
enter(struct http_connection *c, enum connection_state state)
{
	TAILQ_REMOVE(&c->all->in[c->state], c, in_state);
	TAILQ_INSERT_TAIL(&c->all->in[state], c, in_state);
	c->state = state;
	c->since = clock_ms();
	if (state != HANDSHAKING)
		end_handshake(c);
	if (state == HANDSHAKING || state == READING || state == WRITING)
		sweep_soon(c->all);
}

static void
set_weight(struct http_connection *c, size_t weight)
{
	if (c->weight == 0 && weight > 0)
		TAILQ_INSERT_TAIL(&c->all->holders, c, in_holders);
	else if (c->weight > 0 && weight == 0)
		TAILQ_REMOVE(&c->all->holders, c, in_holders);
	c->all->weight = c->all->weight - c->weight + weight;
	budget_subtract(NULL, c->weight);
	budget_add(NULL, weight);
	c->weight = weight;
}

static size_t
unread(const struct http_connection *c)
{
	return evbuffer_get_length(bufferevent_get_input(c->stream));
}

static void
close_soon(struct http_connection *c)
{
	enter(c, CLOSING);
	event_active(c->deferred, 0, 0);
}

static void
drop(struct http_connection *c, const char *limit)
{
	metric_count(&dropped_metric, limit, NULL);
	set_weight(c, 0);
	if (c->state == SERVING)
		http_connection_cut(c);
	else
		close_soon(c);
}

/* What evhttp has parsed is freed only with the connection.  Lines that frame chunks are not kept.
 */
static size_t
parsed_weight(const struct http_connection *c)
{
	return MIN(c->taken, MAX_UNREAD) + MIN(c->pieces, MAX_PIECES) * PIECE_WEIGHT;
}

/* Over the memory limit, drop the oldest unfinished requests: honest ones finish quickly. */
static void
weigh(struct http_connection *c)
{
	struct http_connections *all = c->all;

	set_weight(c, unread(c) + parsed_weight(c));
	while (all->weight > (size_t)all->limits->buffered_bytes) {
		c = TAILQ_FIRST(&all->holders);
		c->lacks_room = c->state == READING && parsed_weight(c) <= MAX_LINGERING;
		drop(c, "request_memory");
	}
}

static void
on_input(struct evbuffer *input UNUSED, const struct evbuffer_cb_info *change, void *arg)
{
	struct http_connection *c = arg;

	c->taken += change->n_deleted;
	if (change->n_deleted > 0 && ++c->pieces > MAX_PIECES) {
		/* evhttp is parsing, and this makes it refuse at its next step. */
		evhttp_connection_set_max_headers_size(c->raw, 0);
		evhttp_connection_set_max_body_size(c->raw, 0);
	}
	if (c->state == CLOSING)
		return;
	if (c->state == IDLE || c->state == HANDSHAKING)
		enter(c, READING);

	/* evhttp's limits miss bytes sent during a streamed reply, and an unending chunk header. */
	if (unread(c) > MAX_UNREAD)
		http_connection_cut(c);
	weigh(c);
}

/* What is written before a request is whole is evhttp's own, and may be a refusal. */
static void
on_output(struct evbuffer *output UNUSED, const struct evbuffer_cb_info *change, void *arg)
{
	struct http_connection *c = arg;

	if (c->state == READING && change->n_added > 0)
		event_active(c->deferred, 0, 0);
}

static void
forget(struct http_connection *c)
{
	evbuffer_remove_cb(bufferevent_get_input(c->stream), on_input, c);
	evbuffer_remove_cb(bufferevent_get_output(c->stream), on_output, c);
	set_weight(c, 0);
	budget_release(&c->reply);
	TAILQ_REMOVE(&c->all->in[c->state], c, in_state);
	c->all->count--;
	end_handshake(c);
	metric_add(&open_metric, -1, STR_NONE, STR_NONE);
	bufferevent_decref(c->stream);
	event_free(c->deferred);
	free(c);
}

static void
on_close(struct evhttp_connection *raw UNUSED, void *arg)
{
	struct http_connection *c = arg;

	if (c->closed != NULL)
		c->closed(c->closed_arg);
	http_tls_shutdown(c->stream);
	forget(c);
}

static void
index_by_fd(struct http_connection *c)
{
	struct http_connections *all = c->all;

	if ((size_t)c->fd >= all->fds) {
		all->fds = 2 * (size_t)c->fd + 1;
		all->by_fd = must(reallocarray(all->by_fd, all->fds, sizeof(void *)));
	}
	all->by_fd[c->fd] = c;
}

/* evhttp 2.1 announces no connection, but makes it the argument of the stream's callbacks. */
static bool
adopt(struct http_connection *c)
{
	void *raw;

	bufferevent_getcb(c->stream, NULL, NULL, NULL, &raw);
	if (raw == NULL) {
		forget(c);
		return false;
	}
	c->raw = raw;
	c->fd = bufferevent_getfd(c->stream);
	index_by_fd(c);
	evhttp_connection_set_closecb(c->raw, on_close, c);
	enter(c, c->in_handshake ? HANDSHAKING : IDLE);
	return true;
}

/* The connection that has been idle or slow the longest; the new one if all others are busy. */
static struct http_connection *
longest_idle(const struct http_connections *all, struct http_connection *newcomer)
{
	static const enum connection_state waiting[] = { IDLE, HANDSHAKING, READING, WRITING };
	struct http_connection *found = newcomer;
	int64_t oldest = CLOCK_NEVER;

	for (size_t i = 0; i < nitems(waiting); i++) {
		struct http_connection *c = TAILQ_FIRST(&all->in[waiting[i]]);

		if (c == NULL || c == newcomer || c->since >= oldest ||
		    (c->state == WRITING && clock_ms() - c->since < GRACE_MS))
			continue;
		found = c;
		oldest = c->since;
	}
	return found;
}

static void
finish_accept(struct http_connection *c)
{
	struct http_connections *all = c->all;
	bool is_last = TAILQ_NEXT(c, in_state) == NULL;

	if (adopt(c) && is_last && all->count > (size_t)all->limits->connections)
		drop(longest_idle(all, c), "connections");
	accept_again(all);
}

static void
on_refusal_written(struct bufferevent *stream, void *c)
{
	if (evbuffer_get_length(bufferevent_get_output(stream)) == 0)
		close_soon(c);
}

static void
discard_input(struct bufferevent *stream, void *arg)
{
	struct http_connection *c = arg;

	evbuffer_drain(bufferevent_get_input(stream), unread(c));
	set_weight(c, parsed_weight(c));
}

/* Closing on a client that still sends its body would reset it before it reads the reason. */
static void
linger(struct bufferevent *stream, void *arg)
{
	struct http_connection *c = arg;

	if (evbuffer_get_length(bufferevent_get_output(stream)) > 0)
		return;
	http_tls_shutdown(stream);
	shutdown(c->fd, SHUT_WR);
}

static void
on_refusal_lost(struct bufferevent *stream UNUSED, short what UNUSED, void *c)
{
	close_soon(c);
}

/* Take the stream from evhttp, to close it once its output is written. */
static void
finish_refusal(struct http_connection *c)
{
	bufferevent_disable(c->stream, EV_READ);
	bufferevent_setcb(c->stream, NULL, on_refusal_written, on_refusal_lost, c);
	bufferevent_enable(c->stream, EV_WRITE);
	enter(c, WRITING);
}

static void
finish_refusal_and_linger(struct http_connection *c)
{
	finish_refusal(c);
	evbuffer_remove_cb(bufferevent_get_input(c->stream), on_input, c);
	bufferevent_setcb(c->stream, discard_input, linger, on_refusal_lost, c);
	discard_input(c->stream, c);
	bufferevent_enable(c->stream, EV_READ);
}

static void
on_deferred(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct http_connection *c = arg;

	if (c->state == ARRIVING) {
		finish_accept(c);
	} else if (c->state == CLOSING && c->lacks_room) {
		c->lacks_room = false;
		http_refusal_no_room(bufferevent_get_output(c->stream));
		finish_refusal_and_linger(c);
	} else if (c->state == CLOSING) {
		evhttp_connection_free(c->raw);
	} else if (c->state == READING && http_refusal_reword(bufferevent_get_output(c->stream))) {
		metric_count(&dropped_metric, "request_form", NULL);
		finish_refusal_and_linger(c);
	}
}

static void
become_idle(struct http_connection *c)
{
	char byte;

	/* A request may have arrived that the loop has not come to. */
	if (unread(c) > 0 ||
	    (is_draining(c->all) && recv(c->fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) > 0))
		enter(c, READING);
	else if (is_draining(c->all))
		close_soon(c);
	else
		enter(c, IDLE);
}

static void
sweep_handshakes(struct http_connections *all, int64_t cutoff)
{
	int64_t crowded_cutoff =
	    all->handshakes >= HTTP_MAX_HANDSHAKES ? clock_ms() - GRACE_MS : INT64_MIN;

	for (struct http_connection *c = TAILQ_FIRST(&all->in[HANDSHAKING]), *next; c != NULL;
	     c = next) {
		next = TAILQ_NEXT(c, in_state);
		if (!http_tls_is_handshaking(c->stream))
			become_idle(c);
		else if (c->since <= cutoff)
			drop(c, "request_timeout");
		else if (c->since <= crowded_cutoff)
			drop(c, "handshakes");
	}
}

static void
on_sweep(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct http_connections *all = arg;
	int64_t now = clock_ms();
	bool is_over = now >= all->drained_by;
	int64_t cutoff = is_over ? CLOCK_NEVER : now - all->limits->request_timeout_ms;
	struct http_connection *c;

	sweep_handshakes(all, cutoff);
	while (is_draining(all) && (c = TAILQ_FIRST(&all->in[IDLE])) != NULL)
		become_idle(c);
	while ((c = TAILQ_FIRST(&all->in[READING])) != NULL && c->since <= cutoff) {
		if (is_over) {
			close_soon(c);
			continue;
		}
		metric_count(&dropped_metric, "request_timeout", NULL);
		http_refusal_time_out(
		    bufferevent_get_output(c->stream), all->limits->request_timeout_ms);
		finish_refusal(c);
	}
	while ((c = TAILQ_FIRST(&all->in[WRITING])) != NULL &&
	    c->since <= now - all->limits->reply_timeout_ms) {
		http_connection_cut(c);
		drop(c, "reply_timeout");
	}
	if (!TAILQ_EMPTY(&all->in[HANDSHAKING]) || !TAILQ_EMPTY(&all->in[READING]) ||
	    !TAILQ_EMPTY(&all->in[WRITING]))
		sweep_soon(all);
}

struct http_connections *
http_connections_new(struct event_base *base, const struct http_limits *limits)
{
	struct http_connections *all = xcalloc(1, sizeof(*all));

	all->base = base;
	all->limits = limits;
	all->drained_by = CLOCK_NEVER;
	all->sweep = must(evtimer_new(base, on_sweep, all));
	for (size_t state = 0; state < STATES; state++)
		TAILQ_INIT(&all->in[state]);
	TAILQ_INIT(&all->holders);
	return all;
}

static void
adopt_all(struct http_connections *all)
{
	for (struct http_connection *c = TAILQ_FIRST(&all->in[ARRIVING]), *next; c != NULL;
	     c = next) {
		next = TAILQ_NEXT(c, in_state);
		adopt(c);
	}
}

void
http_connections_free(struct http_connections *all)
{
	all->paused = NULL;
	adopt_all(all);
	for (size_t state = 0; state < STATES; state++)
		while (!TAILQ_EMPTY(&all->in[state]))
			evhttp_connection_free(TAILQ_FIRST(&all->in[state])->raw);
	event_free(all->sweep);
	free(all->by_fd);
	free(all);
}

void
http_connections_add(
    struct http_connections *all, struct bufferevent *stream, struct evconnlistener *socket)
{
	struct http_connection *c = xcalloc(1, sizeof(*c));

	c->all = all;
	c->stream = stream;
	c->in_handshake = http_tls_is_handshaking(stream);
	all->handshakes += c->in_handshake;
	bufferevent_incref(stream);
	must(evbuffer_add_cb(bufferevent_get_input(stream), on_input, c));
	must(evbuffer_add_cb(bufferevent_get_output(stream), on_output, c));
	TAILQ_INSERT_TAIL(&all->in[ARRIVING], c, in_state);
	metric_add(&open_metric, 1, STR_NONE, STR_NONE);

	/* This runs before the loop next looks for input. */
	c->deferred = must(event_new(all->base, -1, 0, on_deferred, c));
	event_active(c->deferred, 0, 0);

	/* Otherwise the whole backlog would be accepted before a descriptor is given back. */
	if (++all->count > (size_t)all->limits->connections ||
	    all->handshakes >= HTTP_MAX_HANDSHAKES) {
		evconnlistener_disable(socket);
		all->paused = socket;
	}
}

void
http_connections_drain(struct http_connections *all)
{
	all->paused = NULL;
	all->drained_by = clock_ms() + GRACE_MS;
	adopt_all(all);
	event_active(all->sweep, EV_TIMEOUT, 0);
}

size_t
http_connections_count(const struct http_connections *all)
{
	return all->count;
}

/* A client sends nothing while it reads a reply, so then only writing can time out. */
static void
set_idle_timeout(struct http_connection *c, bool expects_input)
{
	struct timeval idle = clock_timeval(c->all->limits->idle_timeout_ms);

	bufferevent_set_timeouts(c->stream, expects_input ? &idle : NULL, &idle);
}

static void
on_written(struct evhttp_request *raw UNUSED, void *c)
{
	budget_release(http_connection_claim(c));
	set_idle_timeout(c, true);
	become_idle(c);
}

struct http_connection *
http_connection_serve(
    struct http_connections *all, struct evhttp_request *raw, void (*closed)(void *), void *arg)
{
	struct bufferevent *stream =
	    evhttp_connection_get_bufferevent(evhttp_request_get_connection(raw));
	struct http_connection *c = all->by_fd[bufferevent_getfd(stream)];

	enter(c, SERVING);
	c->lacks_room = false;
	c->taken = c->pieces = 0;
	set_weight(c, unread(c));
	c->closed = closed;
	c->closed_arg = arg;
	evhttp_request_set_on_complete_cb(raw, on_written, c);
	return c;
}

void
http_connection_reply(struct http_connection *c)
{
	set_idle_timeout(c, false);
	enter(c, WRITING);
}

void
http_connection_release(struct http_connection *c)
{
	c->closed = NULL;
	http_tls_await_output(c->stream);

	/* A socket nearly always has room, so the reply is written without a poll to say so. */
	event_base_active_by_fd(c->all->base, c->fd, EV_WRITE);
}

bool
http_connection_is_ending(const struct http_connection *c)
{
	return is_draining(c->all);
}

struct bufferevent *
http_connection_stream(const struct http_connection *c)
{
	return c->stream;
}

struct budget_claim *
http_connection_claim(struct http_connection *c)
{
	return &c->reply;
}

void
http_connection_cut(struct http_connection *c)
{
	/* Closed in order, it would leave a client that is still sending stuck for minutes. */
	static const struct linger reset = { .l_onoff = 1 };

	setsockopt(c->fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	shutdown(c->fd, SHUT_RDWR);
}
