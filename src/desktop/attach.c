/* libwebsockets has its own loop.  Ours watches the socket, and runs that one without waiting. */
#include <stdlib.h>

#include <event2/buffer.h>
#include <libwebsockets.h>

#include "desktop/transport.h"

#define LOOPBACK "127.0.0.1"
#define CHUNK 65536
#define VERSION_MAX_BYTES 65536
#define HANDSHAKE_STEP_MS 2
#define DESCRIPTORS 8
#define WITHOUT_WAITING (-1)

struct websocket {
	struct cdp *cdp;
	struct lws_context *context;
	struct lws *peer; /* once it is open, and until it closes */
	struct event *readable, *writable;
	struct evbuffer *unsent; /* messages, each ended by NUL */
};

static int
write_next(struct websocket *s)
{
	ev_ssize_t length = evbuffer_search(s->unsent, "", 1, NULL).pos;
	unsigned char *frame;
	int written;

	if (length < 0)
		return 0;
	frame = xcalloc(1, LWS_PRE + (size_t)length + 1);
	evbuffer_remove(s->unsent, frame + LWS_PRE, (size_t)length + 1);
	written = lws_write(s->peer, frame + LWS_PRE, (size_t)length, LWS_WRITE_TEXT);
	free(frame);
	return written < 0 ? -1 : 0;
}

static int
on_socket_event(
    struct lws *peer, enum lws_callback_reasons reason, void *arg, void *bytes, size_t length)
{
	struct websocket *s = arg;

	switch (reason) {
	case LWS_CALLBACK_CLIENT_ESTABLISHED:
		s->peer = peer;
		return 0;
	case LWS_CALLBACK_CLIENT_RECEIVE:
		cdp_take(s->cdp, (struct str){ bytes, length }, lws_is_final_fragment(peer));
		return 0;
	case LWS_CALLBACK_CLIENT_WRITEABLE:
		return write_next(s);
	case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
		cdp_fail(s->cdp, "The browser refused the DevTools connection");
		return 0;
	case LWS_CALLBACK_CLIENT_CLOSED:
		s->peer = NULL;
		cdp_fail(s->cdp, "The browser has closed");
		return 0;
	default:
		return 0;
	}
}

static void
service_socket(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct websocket *s = arg;

	if (evbuffer_get_length(s->unsent) > 0)
		lws_callback_on_writable(s->peer);

	/* It may have read more than it has handed on. */
	do
		lws_service(s->context, WITHOUT_WAITING);
	while (s->peer != NULL && lws_service_adjust_timeout(s->context, 1, 0) == 0);
	if (s->peer == NULL) {
		event_del(s->readable);
		event_del(s->writable);
	} else if (evbuffer_get_length(s->unsent) > 0 || lws_partial_buffered(s->peer)) {
		event_add(s->writable, NULL);
	}
}

static void
send_message(void *arg, struct str message)
{
	struct websocket *s = arg;

	evbuffer_add(s->unsent, message.ptr, message.len);
	evbuffer_add(s->unsent, "", 1);
	event_add(s->writable, NULL);
}

static const char *
close_socket(void *arg, struct task *task UNUSED, struct arena *arena UNUSED)
{
	struct websocket *s = arg;

	if (s->readable != NULL) {
		event_free(s->readable);
		event_free(s->writable);
	}
	lws_context_destroy(s->context);
	evbuffer_free(s->unsent);
	return NULL;
}

/* Only the path is taken from the answer, so that it cannot lead off this machine. */
static const char *
find_path(struct cdp *cdp, struct task *task, struct http_client *http, int port, int64_t until)
{
	struct http_response response = http_fetch(http, task, cdp->arena,
	    &(struct http_fetch){ .method = "GET",
		.url = arena_printf(cdp->arena, "http://" LOOPBACK ":%d/json/version", port),
		.max_bytes = VERSION_MAX_BYTES,
		.until = until });
	struct str url =
	    json_get_str(json_read(cdp->arena, response.body, NULL), "webSocketDebuggerUrl");
	struct str before, path;

	if (str_cut(url, "/devtools/", &before, &path))
		return arena_printf(cdp->arena, "/devtools/%.*s", STR_ARG(path));
	if (response.outcome == HTTP_UNREACHED)
		cdp_fail(cdp,
		    "No browser listens on " LOOPBACK
		    ":%1$d; start the app with --remote-debugging-port=%1$d",
		    port);
	else if (response.outcome == HTTP_ANSWERED)
		cdp_fail(cdp, "What listens on " LOOPBACK ":%d is not a browser's DevTools", port);
	else
		cdp_fail(cdp, "The browser on " LOOPBACK ":%d is not answering", port);
	return NULL;
}

static struct lws_context *
new_context(void)
{
	static const struct lws_protocols protocols[] = {
		{ .name = "devtools", .callback = on_socket_event, .rx_buffer_size = CHUNK }, { 0 }
	};

	lws_set_log_level(0, NULL);
	unsetenv("http_proxy"); /* which it would obey even for loopback */
	return must(
	    lws_create_context(&(struct lws_context_creation_info){ .port = CONTEXT_PORT_NO_LISTEN,
		.protocols = protocols,
		.gid = -1,
		.uid = -1,
		.fd_limit_per_thread = DESCRIPTORS,
		.pt_serv_buf_size = CHUNK }));
}

void
cdp_attach(struct cdp *cdp, struct task *task, struct http_client *http, int port, int64_t until)
{
	const char *path = find_path(cdp, task, http, port, until);
	struct websocket *s = ARENA_NEW(cdp->arena, struct websocket);
	struct event_base *base = task_reactor(task)->base;

	if (path == NULL)
		return;
	*s = (struct websocket){
		.cdp = cdp, .context = new_context(), .unsent = must(evbuffer_new())
	};
	cdp->transport = s;
	cdp->send = send_message;
	cdp->close = close_socket;
	lws_client_connect_via_info(&(struct lws_client_connect_info){ .context = s->context,
	    .address = LOOPBACK,
	    .host = LOOPBACK,
	    .port = port,
	    .path = path,
	    .userdata = s });
	while (s->peer == NULL && cdp->error == NULL && clock_ms() < until &&
	    task_sleep(task, HANDSHAKE_STEP_MS))
		lws_service(s->context, WITHOUT_WAITING);
	if (s->peer == NULL) {
		cdp_fail(cdp, "The browser is not answering");
		return;
	}
	s->readable = must(
	    event_new(base, lws_get_socket_fd(s->peer), EV_READ | EV_PERSIST, service_socket, s));
	s->writable =
	    must(event_new(base, lws_get_socket_fd(s->peer), EV_WRITE, service_socket, s));
	event_add(s->readable, NULL);
}
