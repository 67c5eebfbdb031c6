#pragma once

#include "lookup/survey.h"
#include "lookup/term.h"

/* Give each term its matches, from every filter that it could belong to, whatever is selected. */
void seek_terms(struct survey *, struct term *, size_t count);
