/* Whether a chart's settings, or a dashboard's filter, name a column or a saved metric. */
#pragma once

#include "base/json.h"

/*
 * Each list of names may be NULL.  A column also counts where it is a word of ad hoc SQL.
 * Labels, formats and selected values never count.
 */
bool part_uses_any(
    const struct json *settings, const struct json *columns, const struct json *metrics);

/* Whether SQL has the name as a whole word, in any case.  Text in single quotes is a value. */
bool part_uses_word(struct str sql, struct str word, bool skips_values);

/* Whether it has one of the names outside its values. */
bool part_uses_in_sql(struct str sql, const struct json *columns);
