/* The arguments that are columns of a dashboard, which it takes alike when made and when changed.
 */
#pragma once

#include "schema/display_text.h"
#include "service/dashboard/edit.h"

const char *plain_fields_check_slug(struct arena *, struct str);

/* clang-format off */
#define PLAIN_FIELD_ARGS \
	{ "dashboard_title", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(500), \
	  .aliases = WORDS("title", "name"), .check_text = display_text_check_title }, \
	{ "description", ARG_STRING, ARG_NULLABLE, .check_text = display_text_check_verbatim }, \
	{ "slug", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(255), .check_text = plain_fields_check_slug, \
	  .description = "Not digits alone. \"\" clears it." }, \
	{ "published", ARG_BOOLEAN, .flags = ARG_NULLABLE }, \
	{ "css", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(50000), .check_text = display_text_check_verbatim, \
	  .description = "\"\" clears it." }
/* clang-format on */

/* These two put them in the edit's `fields'.  The second returns false once it has set the reply.
 */
void plain_fields_take(struct dashboard_edit *, const struct json *request);
bool plain_fields_take_css(struct dashboard_edit *, const struct json *request);
