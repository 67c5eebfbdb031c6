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
#include "http/connection_state.h"
#include "http/refusal.h"
#include "http/tls.h"

#define SWEEP_INTERVAL_MS 100
#define MAX_UNREAD (HTTP_MAX_BODY + 2 * HTTP_MAX_HEAD)

/* evhttp takes a line off its input in two pieces, and makes three small blocks of a header. */
#define MAX_PIECES ((size_t)2 * HTTP_MAX_LINES)
#define PIECE_WEIGHT 64
#define MAX_LINGERING (2 * HTTP_MAX_HEAD) /* what a refused request may keep while it is told */

static struct metric_family open_metric = {
	.name = "facetd_connections", .help = "Open HTTP connections.", .kind = METRIC_GAUGE
};
static struct metric_family dropped_metric = { .name = "facetd_connections_dropped_total",
	.help = "HTTP connections that were closed at a limit.",
	.kind = METRIC_COUNTER,
	.labels = { "limit" } };

void
connections_sweep_soon(struct http_connections *all)
{
	if (!evtimer_pending(all->sweep, NULL))
		evtimer_add(all->sweep, TIMEOUT(SWEEP_INTERVAL_MS));
}

void
connections_accept_again(struct http_connections *all)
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
	connections_accept_again(c->all);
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
		connections_sweep_soon(c->all);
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

void
connection_close_soon(struct http_connection *c)
{
	enter(c, CLOSING);
	event_active(c->deferred, 0, 0);
}

void
connection_drop(struct http_connection *c, const char *limit)
{
	metric_count(&dropped_metric, limit, NULL);
	set_weight(c, 0);
	if (c->state == SERVING)
		http_connection_cut(c);
	else
		connection_close_soon(c);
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
		connection_drop(c, "request_memory");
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

struct http_connection *
connection_new(struct http_connections *all, struct bufferevent *stream)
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
	return c;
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
bool
connection_adopt(struct http_connection *c)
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

static void
on_refusal_written(struct bufferevent *stream, void *c)
{
	if (evbuffer_get_length(bufferevent_get_output(stream)) == 0)
		connection_close_soon(c);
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
	connection_close_soon(c);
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

void
connection_time_out(struct http_connection *c)
{
	metric_count(&dropped_metric, "request_timeout", NULL);
	http_refusal_time_out(
	    bufferevent_get_output(c->stream), c->all->limits->request_timeout_ms);
	finish_refusal(c);
}

void
connection_do_deferred(struct http_connection *c)
{
	if (c->state == CLOSING && c->lacks_room) {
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

void
connection_become_idle(struct http_connection *c)
{
	char byte;

	/* A request may have arrived that the loop has not come to. */
	if (unread(c) > 0 ||
	    (connections_are_draining(c->all) &&
		recv(c->fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) > 0))
		enter(c, READING);
	else if (connections_are_draining(c->all))
		connection_close_soon(c);
	else
		enter(c, IDLE);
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
	connection_become_idle(c);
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
	return connections_are_draining(c->all);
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
