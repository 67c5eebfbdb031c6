/* The time shifts "custom" and "inherit", which the page of Superset 4.1 turns into days. */
#pragma once

#include "base/json.h"

/*
 * Append the form's time shifts to `shifts', as the page sends them for this time range at `now'.
 * Like the page, it leaves out an inherited shift of no days, and a custom one without a date.
 * Returns NULL, or why the days cannot be counted.
 */
const char *counted_shifts(
    struct json *shifts, const struct json *form_data, struct str range, int64_t now);
