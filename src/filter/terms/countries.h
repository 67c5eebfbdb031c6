/* ISO 3166-1.  The build makes the table from the iso-codes package, with countries.awk. */
#pragma once

#include <stddef.h>

/* Two codes and a name; then an official, a common and an everyday name, each of which may be NULL.
 */
#define COUNTRY_CODES 2
#define COUNTRY_SPELLINGS 6

extern const char *const countries[][COUNTRY_SPELLINGS];
extern const size_t country_count;
