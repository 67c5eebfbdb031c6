#include <stdlib.h>
#include <string.h>

#include <curl/curl.h>

#include "base/buf.h"
#include "base/yield.h"
#include "http/address.h"
#include "http/client.h"

#define CONNECT_TIMEOUT_MS 5000L
#define KEPT_CONNECTIONS_MAX 128L

struct http_client {
	struct reactor *reactor;
	CURLM *multi; /* made on first use */
	struct event *timer;
};

struct http_transfer {
	struct task *task;
	const struct http_fetch *fetch;
	CURL *easy;
	struct arena *arena, *scratch;
	struct str *pieces; /* of the body, which a callback has no time to move as it grows */
	size_t piece_count, body_len;
	bool sent, done, met_private_address;
	CURLcode code;
	char error[CURL_ERROR_SIZE];
};

static void
drive(struct http_client *client, curl_socket_t fd, int events)
{
	const CURLMsg *message;
	int left;

	curl_multi_socket_action(client->multi, fd, events, &left);
	while ((message = curl_multi_info_read(client->multi, &left)) != NULL) {
		struct http_transfer *transfer;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, (void **)&transfer);
		if (!transfer->done)
			transfer->code = message->data.result;
		transfer->done = true;
		task_wake(transfer->task);
	}
}

static void
on_socket_ready(evutil_socket_t fd, short what, void *client)
{
	drive(client, fd,
	    ((what & EV_READ) != 0 ? CURL_CSELECT_IN : 0) |
		((what & EV_WRITE) != 0 ? CURL_CSELECT_OUT : 0));
}

static void
on_timer(evutil_socket_t fd UNUSED, short what UNUSED, void *client)
{
	drive(client, CURL_SOCKET_TIMEOUT, 0);
}

static int
watch_socket(CURL *easy UNUSED, curl_socket_t fd, int what, void *arg, void *old_event)
{
	struct http_client *client = arg;
	struct event *event = NULL;

	if (old_event != NULL)
		event_free(old_event);
	if (what != CURL_POLL_REMOVE) {
		int events = EV_PERSIST | ((what & CURL_POLL_IN) != 0 ? EV_READ : 0) |
		    ((what & CURL_POLL_OUT) != 0 ? EV_WRITE : 0);

		event = must(
		    event_new(client->reactor->base, fd, (short)events, on_socket_ready, client));
		event_add(event, NULL);
	}
	curl_multi_assign(client->multi, fd, event);
	return 0;
}

static int
set_timer(CURLM *multi UNUSED, long ms, void *arg)
{
	struct http_client *client = arg;

	return ms < 0 ? evtimer_del(client->timer) : evtimer_add(client->timer, TIMEOUT(ms));
}

struct http_client *
http_client_new(struct reactor *reactor)
{
	struct http_client *client = xcalloc(1, sizeof(*client));

	client->reactor = reactor;
	return client;
}

static void
start(struct http_client *client)
{
	curl_global_init(CURL_GLOBAL_DEFAULT);
	client->timer = must(evtimer_new(client->reactor->base, on_timer, client));
	client->multi = must(curl_multi_init());
	curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
	curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
	curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, set_timer);
	curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);

	/* libcurl's own limit shrinks as requests end, which closes most connections of a burst. */
	curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, KEPT_CONNECTIONS_MAX);
}

void
http_client_free(struct http_client *client)
{
	if (client != NULL && client->multi != NULL) {
		curl_multi_cleanup(client->multi);
		event_free(client->timer);
		curl_global_cleanup();
	}
	free(client);
}

static int
on_sending(
    void *arg, char *peer UNUSED, char *own UNUSED, int peer_port UNUSED, int own_port UNUSED)
{
	struct http_transfer *transfer = arg;

	if (transfer->sent && transfer->fetch->is_sent_once)
		return CURL_PREREQFUNC_ABORT;
	transfer->sent = true;
	return CURL_PREREQFUNC_OK;
}

/* libcurl asks for each address that it tries, so no second look-up can give another. */
static curl_socket_t
open_public_socket(void *arg, curlsocktype purpose UNUSED, struct curl_sockaddr *address)
{
	struct http_transfer *transfer = arg;

	if (http_address_is_public(&address->addr))
		return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
	transfer->met_private_address = true;
	return CURL_SOCKET_BAD;
}

static void
require_public_address(CURL *easy, struct http_transfer *transfer)
{
	curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_public_socket);
	curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, transfer);
	curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
	curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
}

static const char *
header_of(CURL *easy, const char *name)
{
	struct curl_header *header;

	if (name == NULL || curl_easy_header(easy, name, 0, CURLH_HEADER, -1, &header) != CURLHE_OK)
		return NULL;
	return header->value;
}

static size_t
on_body(const char *bytes, size_t size, size_t count, void *arg)
{
	struct http_transfer *transfer = arg;
	const struct http_fetch *fetch = transfer->fetch;
	struct str piece = { bytes, size * count };

	if (fetch->on_stream == NULL ||
	    !str_starts_nocase(
		str_from(header_of(transfer->easy, "Content-Type")), "text/event-stream")) {
		if (transfer->body_len + piece.len > fetch->max_bytes)
			return 0;
		*ARENA_PUSH(transfer->scratch, transfer->pieces, transfer->piece_count) =
		    arena_str(transfer->scratch, piece);
		transfer->body_len += piece.len;
	} else if (!transfer->done && !fetch->on_stream(fetch->context, piece)) {
		/* Not an abort: if the stream's end has come too, the connection is kept. */
		transfer->done = true;
		task_wake(transfer->task);
	}
	return piece.len;
}

static void
set_request(CURL *easy, const struct http_fetch *fetch)
{
	struct curl_blob authority = { (void *)fetch->ca_pem.ptr, fetch->ca_pem.len,
		CURL_BLOB_COPY };

	curl_easy_setopt(easy, CURLOPT_URL, fetch->url);
	curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, fetch->method);
	curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
	curl_easy_setopt(easy, CURLOPT_PROXY, "");
	curl_easy_setopt(easy, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
	curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
	curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
	    fetch->connect_ms > 0 ? (long)fetch->connect_ms : CONNECT_TIMEOUT_MS);
	curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);

	/* Or a quiet stream would never learn that its peer has vanished. */
	curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);

	/* Or giving up would block until a pending name look-up has ended. */
	curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
	if (fetch->body.ptr != NULL) {
		curl_easy_setopt(easy, CURLOPT_POSTFIELDS, fetch->body.ptr);
		curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)fetch->body.len);
	}
	if (fetch->ca_pem.len > 0) {
		curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &authority);
		curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
	}
	if (fetch->skips_verification) {
		curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
		curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
	}
}

static const char *
cookies_of(CURL *easy, struct arena *arena)
{
	struct buf cookies = { .arena = arena };
	struct curl_header *header;
	struct str pair, attributes;

	for (size_t i = 0;
	     curl_easy_header(easy, "Set-Cookie", i, CURLH_HEADER, -1, &header) == CURLHE_OK; i++) {
		str_cut(str_from(header->value), ";", &pair, &attributes);
		buf_printf(&cookies, "%s%.*s", i > 0 ? "; " : "", STR_ARG(pair));
	}
	return cookies.data;
}

static struct str
whole_body(const struct http_transfer *t)
{
	char *body = arena_array(t->arena, t->body_len + 1, 1), *end = body;

	for (size_t i = 0; i < t->piece_count; i++) {
		end = mempcpy(end, t->pieces[i].ptr, t->pieces[i].len);
		yield_at_pass(i);
	}
	return (struct str){ body, t->body_len };
}

static struct http_response
response_of(CURL *easy, const struct http_transfer *t)
{
	long status = 0, sent = 0;
	curl_off_t retry_after = 0;
	const char *error = t->error[0] != '\0' ? t->error : curl_easy_strerror(t->code);
	const char *wanted = header_of(easy, t->fetch->wanted_header);

	if (wanted != NULL)
		wanted = arena_strdup(t->arena, wanted);
	curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(easy, CURLINFO_RETRY_AFTER, &retry_after);
	curl_easy_getinfo(easy, CURLINFO_REQUEST_SIZE, &sent);
	if (t->done && t->code == CURLE_OK)
		return (struct http_response){ .status = (int)status,
			.body = whole_body(t),
			.cookies = cookies_of(easy, t->arena),
			.wanted_header = wanted,
			.retry_after_s = retry_after };
	if (task_is_interrupted(t->task))
		return (struct http_response){ .outcome = HTTP_INTERRUPTED,
			.cause = "the call was cancelled or ran out of time" };
	if (!t->done)
		error = "it did not answer in time";
	else if (t->code == CURLE_COULDNT_CONNECT && t->met_private_address)
		error = "its address is not public";
	else if (t->code == CURLE_WRITE_ERROR)
		error = "its answer is too large";
	else if (t->code == CURLE_ABORTED_BY_CALLBACK)
		error = "it closed the connection without an answer";
	return (struct http_response){ .outcome = sent > 0 ? HTTP_BROKEN : HTTP_UNREACHED,
		.is_too_large = t->done && t->code == CURLE_WRITE_ERROR,
		.cause = arena_strdup(t->arena, error) };
}

struct http_response
http_fetch(struct http_client *client, struct task *task, struct arena *arena,
    const struct http_fetch *fetch)
{
	struct http_transfer transfer = { .task = task, .fetch = fetch, .arena = arena };
	struct curl_slist *headers;
	struct http_response response;
	CURL *easy;

	for (size_t i = 0; fetch->headers != NULL && fetch->headers[i] != NULL; i++)
		if (strpbrk(fetch->headers[i], "\r\n") != NULL)
			return (struct http_response){ .outcome = HTTP_UNREACHED,
				.cause = "a header would hold a line break" };
	if (client->multi == NULL)
		start(client);
	headers = must(curl_slist_append(NULL, "Expect:"));
	for (size_t i = 0; fetch->headers != NULL && fetch->headers[i] != NULL; i++)
		headers = must(curl_slist_append(headers, fetch->headers[i]));
	set_request(transfer.easy = easy = must(curl_easy_init()), fetch);
	curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(easy, CURLOPT_PRIVATE, &transfer);
	curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer.error);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer);
	curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_sending);
	curl_easy_setopt(easy, CURLOPT_PREREQDATA, &transfer);
	if (fetch->needs_public_address)
		require_public_address(easy, &transfer);

	transfer.scratch = arena_new();
	arena_set_claim(transfer.scratch, arena_claim(arena));
	curl_multi_add_handle(client->multi, easy);
	while (!transfer.done && task_park(task, fetch->until) == TASK_READY)
		continue;
	response = response_of(easy, &transfer);
	curl_multi_remove_handle(client->multi, easy);
	curl_easy_cleanup(easy);
	curl_slist_free_all(headers);
	arena_free(transfer.scratch);
	return response;
}
