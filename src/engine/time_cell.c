#include <stdlib.h>
#include <time.h>

#include "base/decimal.h"
#include "engine/time_cell.h"

struct cell
time_cell(struct arena *arena, const char *text, bool by_wall_clock)
{
	struct tm t = { 0 }, zone = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d", &t), *after;
	double fraction = 0;
	int64_t seconds;
	char *end;

	if (rest != NULL && (after = strptime(rest, " %H:%M:%S", &t)) != NULL)
		rest = after;
	if (rest != NULL && *rest == '.') {
		fraction = strtod(rest, &end);
		rest = end;
	}
	if (rest != NULL && *rest != '\0')
		rest = str_is(str_from(rest), " UTC") ? "" : strptime(rest, " %z", &zone);
	if (rest == NULL || *rest != '\0')
		return (struct cell){ .kind = CELL_OTHER };
	seconds = timegm(&t) - (by_wall_clock ? 0 : zone.tm_gmtoff);

	/* Most times are whole seconds, and an integer prints much faster than a double. */
	return (struct cell){ .kind = CELL_TIME,
		.has_offset = zone.tm_gmtoff != 0,
		.text = fraction > 0 ?
		    str_printf(arena, "%.3f", ((double)seconds + fraction) * 1000) :
		    decimal_int_text(arena, seconds * 1000, ".000") };
}
