/* Query strings and form bodies, which share one encoding. */
#pragma once

#include "base/json.h"

#define HTTP_FORM_TYPE "application/x-www-form-urlencoded"
#define HTTP_FORM_MAX_BYTES 16384
#define HTTP_FORM_MAX_FIELDS 64

/*
 * An object of strings, all UTF-8 without NUL.  A repeated name is an error, and a field with an
 * empty value is left out.  On failure: NULL, and a constant in `*cause' that quotes no input.
 */
const struct json *http_form_read(struct arena *, struct str text, const char **cause);

/* Encode an object of strings. */
const char *http_form_write(struct arena *, const struct json *fields);
