/*
 * What is remembered of a client that opened with `initialize'.  Stdio always
 * has one session.  HTTP keeps them only for a host that asks, in a table.
 */
#pragma once

#include "mcp/server/notify.h"
#include "mcp/server/subscriber.h"

struct mcp_session {
	struct mcp_server *server;
	unsigned askable; /* a bit for each enum mcp_question that the client declared */
	bool shows_apps;
	bool ready; /* it has sent notifications/initialized */
	enum mcp_level level;
	int64_t last_question_id;
	struct mcp_subscriber subscriber;
};

void mcp_session_init(struct mcp_session *, struct mcp_server *);
void mcp_session_fini(struct mcp_session *);

/* Note what the client says of itself in this handshake. */
void mcp_session_take_handshake(struct mcp_session *, const struct mcp_request *);
void mcp_session_set_ready(struct mcp_session *);

struct mcp_sessions {
	LIST_HEAD(, mcp_kept_session) all;
	size_t count;
};

/*
 * Both give the batch its session, which outlives the batch and
 * does not expire meanwhile.  False if the table is full; or if the batch's
 * `client' names no session of this principal.
 */
bool mcp_sessions_open(struct mcp_sessions *, struct mcp_request *);
bool mcp_sessions_join(struct mcp_sessions *, struct mcp_request *);

/* End the request's session, and abandon the rest of its work. */
void mcp_sessions_close(struct mcp_request *);

/* No batch may be left. */
void mcp_sessions_fini(struct mcp_sessions *);
