#include <inttypes.h>
#include <time.h>

#include "base/clock.h"
#include "superset/store/parameters.h"

const char *
parameter_id(struct arena *arena, int64_t id)
{
	return arena_printf(arena, "%" PRId64, id);
}

const char *
parameter_ids(struct arena *arena, const struct json *list)
{
	return arena_printf(arena, "{%s}", json_join(arena, list, ","));
}

const char *
parameter_now(struct arena *arena)
{
	char text[CLOCK_ISO_SIZE];
	struct timespec now;
	struct tm local;

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(text, sizeof(text), "%Y-%m-%d %H:%M:%S", localtime_r(&now.tv_sec, &local));
	return arena_printf(arena, "%s.%06ld", text, now.tv_nsec / 1000);
}
