#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <event2/bufferevent.h>
#include <event2/http.h>
#include <event2/listener.h>

#include "base/clock.h"
#include "base/log.h"
#include "http/connections.h"
#include "http/listener.h"

#define ACCEPT_PAUSE_MS 100
#define WARNING_INTERVAL_MS 10000
#define HEARTBEATS_PER_TIMEOUT 5
#define HANDSHAKES_PER_ROUND 4 /* each may take a millisecond */
#define DEFAULT_MODE 0660

static const struct http_limits defaults = {
	.connections = 64,
	.buffered_bytes = (int64_t)32 * 1024 * 1024,
	.idle_timeout_ms = 75000, /* outlasts the 60 seconds usual in load balancers */
	.request_timeout_ms = 30000,
	.reply_timeout_ms = 60000,
};

struct http_listener {
	LIST_ENTRY(http_listener) entry;
	struct http_options options;
	struct http_socket bound;
	struct evhttp *http;
	struct evconnlistener *socket; /* owned by `binding'; NULL once draining */
	struct evhttp_bound_socket *binding;
	struct http_connections *connections;
	struct event *resume;
	int64_t next_warning;
	unsigned handshakes;
};

/* evhttp takes the socket's one callback argument, so the error callback has to search. */
static LIST_HEAD(, http_listener) listeners;

static void
on_request(struct evhttp_request *raw, void *arg)
{
	const struct http_listener *listener = arg;
	struct http_request *request = http_request_new(listener->connections, raw,
	    listener->options.limits.idle_timeout_ms / HEARTBEATS_PER_TIMEOUT);
	struct str value;
	size_t lengths = http_header(request, "Content-Length", &value) +
	    http_header(request, "Transfer-Encoding", &value);

	/* evhttp believes the first of them, and a proxy in front may believe another. */
	if (lengths > 1 || http_header(request, "Host", &value) > 1) {
		http_set_header(request, "Connection", "close");
		http_reply_text(request, 400, "The request repeats its length or its host.");
		return;
	}
	listener->options.handle(request, listener->options.arg);
}

static struct bufferevent *
on_connection(struct event_base *base, void *arg)
{
	struct http_listener *listener = arg;
	struct bufferevent *stream = listener->options.tls != NULL ?
	    http_tls_accept(listener->options.tls, base) :
	    must(bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE));

	http_connections_add(listener->connections, stream, listener->socket);
	if (listener->options.tls != NULL && ++listener->handshakes % HANDSHAKES_PER_ROUND == 0) {
		evconnlistener_disable(listener->socket);
		evtimer_add(listener->resume, TIMEOUT(0));
	}
	return stream;
}

static void
on_resume(evutil_socket_t fd UNUSED, short what UNUSED, void *socket)
{
	evconnlistener_enable(socket);
}

/* Out of descriptors, the socket stays readable and the loop would spin. */
static void
pause_accepting(struct http_listener *listener, int error)
{
	if (clock_ms() >= listener->next_warning) {
		log_warning("cannot accept connections: %s", strerror(error));
		listener->next_warning = clock_ms() + WARNING_INTERVAL_MS;
	}
	evconnlistener_disable(listener->socket);
	evtimer_add(listener->resume, TIMEOUT(ACCEPT_PAUSE_MS));
}

static void
on_accept_error(struct evconnlistener *socket, void *http UNUSED)
{
	struct http_listener *listener;

	LIST_FOREACH (listener, &listeners, entry)
		if (listener->socket == socket)
			pause_accepting(listener, errno);
}

static struct evhttp *
new_evhttp(struct event_base *base, struct http_listener *listener)
{
	struct evhttp *http = must(evhttp_new(base));

	evhttp_set_max_body_size(http, HTTP_MAX_BODY);
	evhttp_set_max_headers_size(http, HTTP_MAX_HEAD);
	evhttp_set_allowed_methods(http, UINT16_MAX);
	evhttp_set_default_content_type(http, NULL);
	evhttp_set_bevcb(http, on_connection, listener);
	evhttp_set_gencb(http, on_request, listener);
	return http;
}

struct http_listener *
http_listener_new(struct reactor *reactor, const struct http_options *options, struct arena *arena,
    const char **error)
{
	struct http_listener *listener = xcalloc(1, sizeof(*listener));
	const char *reason = http_socket_open(&listener->bound, arena, options->listen,
	    options->socket_mode != 0 ? options->socket_mode : DEFAULT_MODE, options->shares_port);

	if (reason != NULL) {
		*error = arena_printf(arena, "cannot listen on %s: %s", options->listen, reason);
		free(listener);
		return NULL;
	}
	listener->options = *options;
	listener->connections = http_connections_new(reactor->base, &listener->options.limits);
	listener->http = new_evhttp(reactor->base, listener);
	listener->socket = must(evconnlistener_new(reactor->base, NULL, NULL,
	    LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, listener->bound.fd));
	listener->binding = must(evhttp_bind_listener(listener->http, listener->socket));
	listener->resume = must(evtimer_new(reactor->base, on_resume, listener->socket));
	evconnlistener_set_error_cb(listener->socket, on_accept_error);
	http_listener_reconfigure(listener, options->limits, options->tls);
	LIST_INSERT_HEAD(&listeners, listener, entry);
	return listener;
}

static void
close_socket(struct http_listener *listener)
{
	event_del(listener->resume);
	http_socket_unlink(&listener->bound);
	evhttp_del_accept_socket(listener->http, listener->binding);
	listener->socket = NULL;
}

void
http_listener_free(struct http_listener *listener)
{
	if (listener == NULL)
		return;
	LIST_REMOVE(listener, entry);
	if (listener->socket != NULL)
		close_socket(listener);
	event_free(listener->resume);
	http_connections_free(listener->connections);
	evhttp_free(listener->http);
	free(listener);
}

static int64_t
or_default(int64_t value, int64_t fallback)
{
	return value != 0 ? value : fallback;
}

/* A quarter of the descriptors is left for databases, children and files. */
static int64_t
cap_to_descriptors(int64_t connections)
{
	struct rlimit limit;
	rlim_t room;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
	    (room = limit.rlim_cur / 4 * 3) >= (rlim_t)connections)
		return connections;
	log_info("taking at most %ju connections, not %" PRId64 ": the limit on open files is %ju",
	    (uintmax_t)room, connections, (uintmax_t)limit.rlim_cur);
	return (int64_t)room;
}

void
http_listener_reconfigure(
    struct http_listener *listener, struct http_limits limits, struct http_tls *tls)
{
	listener->options.tls = tls;
	listener->options.limits = (struct http_limits){
		.connections =
		    cap_to_descriptors(or_default(limits.connections, defaults.connections)),
		.buffered_bytes = or_default(limits.buffered_bytes, defaults.buffered_bytes),
		.idle_timeout_ms = or_default(limits.idle_timeout_ms, defaults.idle_timeout_ms),
		.request_timeout_ms =
		    or_default(limits.request_timeout_ms, defaults.request_timeout_ms),
		.reply_timeout_ms = or_default(limits.reply_timeout_ms, defaults.reply_timeout_ms),
	};
	evhttp_set_timeout_tv(listener->http, TIMEOUT(listener->options.limits.idle_timeout_ms));
}

void
http_listener_drain(struct http_listener *listener)
{
	if (listener->socket == NULL)
		return;
	close_socket(listener);
	http_connections_drain(listener->connections);
}

bool
http_listener_is_drained(const struct http_listener *listener)
{
	return http_connections_count(listener->connections) == 0;
}

const char *
http_listener_address(const struct http_listener *listener)
{
	return listener->bound.address;
}

bool
http_listener_is_loopback(const struct http_listener *listener)
{
	return listener->bound.is_local;
}
