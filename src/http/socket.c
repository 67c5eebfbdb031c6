#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/url.h"
#include "http/socket.h"

#define BACKLOG 4096
#define STREAM (SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC)

static void
note_address(struct http_socket *s)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} bound = { .v6 = { 0 } };
	socklen_t size = sizeof(bound);
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
	bool v6;

	getsockname(s->fd, &bound.any, &size);
	getnameinfo(&bound.any, size, host, sizeof(host), port, sizeof(port),
	    NI_NUMERICHOST | NI_NUMERICSERV);
	v6 = bound.any.sa_family == AF_INET6;
	snprintf(s->address, sizeof(s->address), v6 ? "[%s]:%s" : "%s:%s", host, port);
	s->is_local = v6 ? IN6_IS_ADDR_LOOPBACK(&bound.v6.sin6_addr) :
			   ntohl(bound.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static void
set_option(int fd, int level, int name, int value)
{
	setsockopt(fd, level, name, &value, sizeof(value));
}

static bool
bind_address(struct http_socket *s, const struct addrinfo *address, bool is_shared)
{
	if ((s->fd = socket(address->ai_family, STREAM, 0)) < 0)
		return false;
	set_option(s->fd, SOL_SOCKET, SO_REUSEADDR, 1);
	set_option(s->fd, SOL_SOCKET, SO_REUSEPORT, is_shared);

	/* Accepted sockets inherit these.  With delay, a reply of two writes takes 40 ms. */
	set_option(s->fd, IPPROTO_TCP, TCP_NODELAY, 1);
	set_option(s->fd, SOL_SOCKET, SO_KEEPALIVE, 1);

	/* [::] takes IPv4 too, whatever the system's default. */
	if (address->ai_family == AF_INET6)
		set_option(s->fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	return bind(s->fd, address->ai_addr, address->ai_addrlen) == 0;
}

static const char *
bind_port(struct http_socket *s, struct arena *arena, const char *listen, bool is_shared)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	const char *error = NULL;
	struct addrinfo *found;
	int port, code;
	struct str host = url_host(str_from(listen), &port);

	if (host.len == 0 || port < 0)
		return "expected HOST:PORT, [HOST]:PORT or unix:PATH";
	code =
	    getaddrinfo(arena_cstr(arena, host), arena_printf(arena, "%d", port), &hints, &found);
	if (code != 0)
		return gai_strerror(code);
	if (bind_address(s, found, is_shared))
		note_address(s);
	else
		error = strerror(errno);
	freeaddrinfo(found);
	return error;
}

static const char *
remove_stale(const struct sockaddr_un *address)
{
	struct stat file;
	int probe, code;

	if (lstat(address->sun_path, &file) != 0)
		return NULL;
	if (!S_ISSOCK(file.st_mode))
		return "a file that is not a socket is in the way";
	if ((probe = socket(AF_UNIX, STREAM, 0)) < 0)
		return strerror(errno);
	code = connect(probe, (const struct sockaddr *)address, sizeof(*address)) == 0 ? 0 : errno;
	close(probe);
	if (code == 0 || code == EAGAIN)
		return "another program is listening there";
	if (code != ECONNREFUSED)
		return strerror(code);
	return unlink(address->sun_path) == 0 ? NULL : strerror(errno);
}

/* Nobody can connect before listen(), so the mode is in place in time. */
static const char *
bind_path(struct http_socket *s, const char *path, mode_t mode)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *error;

	if (path[0] == '\0' || strlen(path) >= sizeof(address.sun_path))
		return "the path must have 1 to 107 bytes";
	memcpy(address.sun_path, path, strlen(path) + 1);
	if ((error = remove_stale(&address)) != NULL)
		return error;
	if ((s->fd = socket(AF_UNIX, STREAM, 0)) < 0 ||
	    bind(s->fd, (const struct sockaddr *)&address, sizeof(address)) != 0 ||
	    chmod(path, mode) != 0 || lstat(path, &s->file) != 0)
		return strerror(errno);
	snprintf(s->address, sizeof(s->address), HTTP_UNIX_PREFIX "%s", path);
	s->is_unix = s->is_local = true;
	return NULL;
}

const char *
http_socket_open(
    struct http_socket *s, struct arena *arena, const char *where, mode_t mode, bool shares_port)
{
	const char *error;

	*s = (struct http_socket){ .fd = -1 };
	error = str_starts(str_from(where), HTTP_UNIX_PREFIX) ?
	    bind_path(s, where + strlen(HTTP_UNIX_PREFIX), mode) :
	    bind_port(s, arena, where, shares_port);
	if (error == NULL && listen(s->fd, BACKLOG) != 0)
		error = strerror(errno);
	if (error != NULL && s->fd >= 0)
		close(s->fd);
	return error;
}

void
http_socket_unlink(const struct http_socket *s)
{
	const char *path = s->address + strlen(HTTP_UNIX_PREFIX);
	struct stat file;

	if (s->is_unix && lstat(path, &file) == 0 && file.st_dev == s->file.st_dev &&
	    file.st_ino == s->file.st_ino)
		unlink(path);
}
