/*
 * The least that an authenticated call with one query costs with the usual libraries: libevent
 * takes the request, json-c reads it and its token and writes a reply of 3 KB, OpenSSL signs
 * the token, and libpq runs one prepared lookup.  Usage: floor URI
 */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <json-c/json.h>
#include <libpq-fe.h>
#include <openssl/hmac.h>

#define CONNECTIONS 4
#define QUEUE_LENGTH 4096
#define REPLY_VALUES 100
#define PART_MAX 512

struct connection {
	PGconn *pg;
	struct evhttp_request *request;
};

static struct connection connections[CONNECTIONS];
static struct evhttp_request *queue[QUEUE_LENGTH];
static size_t queued, taken;

static void
demand(int condition, const char *what)
{
	if (condition)
		return;
	fprintf(stderr, "floor: cannot %s\n", what);
	exit(EXIT_FAILURE);
}

static void
dispatch(void)
{
	const char *id = "1";

	for (struct connection *c = connections; c < connections + CONNECTIONS; c++) {
		if (c->request != NULL || taken == queued)
			continue;
		c->request = queue[taken++ % QUEUE_LENGTH];
		demand(PQsendQueryPrepared(c->pg, "lookup", 1, &id, NULL, NULL, 0), "send");
	}
}

static void
parse(const char *text)
{
	struct json_object *tree = json_tokener_parse(text);

	demand(tree != NULL, "parse");
	json_object_put(tree);
}

/* Returns what follows the part. */
static const char *
parse_token_part(const char *part)
{
	unsigned char encoded[PART_MAX + 4], text[PART_MAX] = "";
	size_t length = strcspn(part, ".");

	demand(length <= PART_MAX, "read the token");
	memset(encoded, '=', sizeof(encoded));
	for (size_t i = 0; i < length; i++)
		encoded[i] = part[i] == '-' ? '+' : part[i] == '_' ? '/' : part[i];
	EVP_DecodeBlock(text, encoded, (int)(length + 3) / 4 * 4);
	parse((const char *)text);
	return part + length + 1;
}

static void
write_reply(struct evbuffer *out, const char *user)
{
	struct json_object *reply = json_object_new_object(), *values = json_object_new_array();
	const char *text;
	size_t length;

	for (int i = 0; i < REPLY_VALUES; i++)
		json_object_array_add(
		    values, json_object_new_string("a value of the usual length"));
	json_object_object_add(reply, "id", json_object_new_int(1));
	json_object_object_add(reply, "user", json_object_new_string(user));
	json_object_object_add(reply, "values", values);
	text = json_object_to_json_string_length(reply, JSON_C_TO_STRING_PLAIN, &length);
	evbuffer_add(out, text, length);
	json_object_put(reply);
}

static void
on_request(struct evhttp_request *request, void *arg)
{
	static const char secret[] = "a secret of the usual length, 0123456789";
	const char *token =
	    evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
	struct evbuffer *body = evhttp_request_get_input_buffer(request);
	unsigned char mac[EVP_MAX_MD_SIZE];

	(void)arg;
	demand(token != NULL && queued - taken < QUEUE_LENGTH, "take the request");
	evbuffer_add(body, "", 1);
	parse((const char *)evbuffer_pullup(body, -1));
	parse_token_part(parse_token_part(token + strlen("Bearer ")));
	HMAC(EVP_sha256(), secret, sizeof(secret), (const unsigned char *)token, strlen(token), mac,
	    NULL);
	queue[queued++ % QUEUE_LENGTH] = request;
	dispatch();
}

static void
on_readable(evutil_socket_t fd, short what, void *arg)
{
	struct connection *c = arg;
	PGresult *result;

	(void)fd;
	(void)what;
	demand(PQconsumeInput(c->pg) && c->request != NULL, "receive");
	while (!PQisBusy(c->pg)) {
		if ((result = PQgetResult(c->pg)) == NULL) {
			evhttp_send_reply(c->request, HTTP_OK, "OK", NULL);
			c->request = NULL;
			dispatch();
			return;
		}
		write_reply(evhttp_request_get_output_buffer(c->request), PQgetvalue(result, 0, 0));
		PQclear(result);
	}
}

int
main(int argc, char **argv)
{
	struct event_base *base = event_base_new();
	struct evhttp *http = evhttp_new(base);
	int fd = evhttp_bound_socket_get_fd(evhttp_bind_socket_with_handle(http, "127.0.0.1", 0));
	struct sockaddr_in address = { 0 };

	demand(argc == 2, "run without a URI");
	signal(SIGPIPE, SIG_IGN);
	for (struct connection *c = connections; c < connections + CONNECTIONS; c++) {
		c->pg = PQconnectdb(argv[1]);
		PQclear(PQprepare(
		    c->pg, "lookup", "SELECT username FROM ab_user WHERE id = $1", 0, NULL));
		demand(PQstatus(c->pg) == CONNECTION_OK, "connect");
		event_add(
		    event_new(base, PQsocket(c->pg), EV_READ | EV_PERSIST, on_readable, c), NULL);
	}
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) });
	fprintf(stderr, "listening on http://127.0.0.1:%d/\n", ntohs(address.sin_port));
	evhttp_set_gencb(http, on_request, NULL);
	return event_base_dispatch(base);
}
