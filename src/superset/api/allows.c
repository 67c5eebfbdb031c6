#include <inttypes.h>

#include "superset/api/allows.h"

bool
api_allows(struct metadata *m, const struct api *api, struct api_reply reply)
{
	if (reply.error.code == ERROR_BUSY || reply.error.code == ERROR_INTERRUPTED)
		metadata_stop(m, reply.error.code, "Superset is busy or slow");
	else if (reply.error.code != ERROR_NONE && reply.error.code != ERROR_DENIED &&
	    reply.error.code != ERROR_NOT_FOUND)
		metadata_stop(
		    m, ERROR_ACCESS_UNKNOWN, arena_cstr(m->arena, str_from(reply.error.for_log)));
	arena_free(api->arena);
	return reply.error.code == ERROR_NONE;
}

bool
api_shows(struct metadata *m, const char *kind, int64_t id)
{
	struct api api = { m->http, m->session.task, arena_new(), &m->user };

	return api_allows(
	    m, &api, api_call(&api, arena_printf(api.arena, "%s/%" PRId64, kind, id), NULL));
}
