/* Questions for the operator.  They use the terminal, since standard input may be the import. */
#pragma once

#include "base/arena.h"

bool prompt_has_terminal(void);

/* False for any answer but yes, and without a terminal. */
bool prompt_agrees(const char *question);

/* Absent without a terminal. */
struct str prompt_password(struct arena *, const char *question);
