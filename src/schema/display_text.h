/* Titles, labels and the like, which Superset's pages show as text. */
#pragma once

#include "base/json.h"

/* In characters.  The checks below refuse more. */
#define DISPLAY_TEXT_MAX 5000

/* For an argument table.  Clients of the Python service send this back, and it is dropped. */
/* clang-format off */
#define DISPLAY_TEXT_ECHO_ARG { "sanitization_warnings", ARG_ANY, .flags = ARG_UNLISTED }
/* clang-format on */

/*
 * Without control characters, entities and markup; it ends in NUL.  Markup is a comment,
 * an element that HTML defines, or a tag with an attribute value.  All else stays as typed.
 */
struct str display_text_clean(struct arena *, struct str);

/* For `check_text' in an argument table: why the text will not do, or NULL. */
const char *display_text_check_title(
    struct arena *, struct str); /* which must not come out empty */
const char *display_text_check(struct arena *, struct str); /* unless it was sent empty */

/* Clean it; if that changed more than outer blanks, add a warning that names the field. */
struct str display_text_take(struct json *warnings, const char *field, struct str);

/* The `check_text' of text that is stored as it was typed.  PostgreSQL cannot hold a NUL. */
const char *display_text_check_verbatim(struct arena *, struct str);

/* The same, for text that must be more than blanks. */
const char *display_text_check_filled(struct arena *, struct str);
