/* Text without its case and accents, as a person would type it in a hurry. */
#pragma once

#include "base/buf.h"

/*
 * Folding is NFKD, then dropping the accents, then the letter rules, then NFC.  Marks
 * that spell, such as Indic vowels and Japanese voicing, are no accents.  Text that is
 * not UTF-8, or is folded already, may come back as it is.
 */
struct str fold_text(struct arena *, struct str);

/* ASCII letters alone, in lower case. */
struct str fold_ascii(struct arena *, struct str);

/* Every letter in lower case.  Bytes that are not UTF-8 stay as they are. */
struct str fold_lower(struct arena *, struct str);

/* For another program to fold alike: the accents, as a regular expression's bracket. */
struct str fold_accents(struct arena *);

struct fold_rule {
	struct str from; /* one character */
	struct str to; /* one or more */
};

/* The letter rules that can yield a character of the folded text. */
const struct fold_rule *fold_rules_for(struct arena *, struct str folded, size_t *count);

/*
 * For a program that cannot fold: a regex, in PCRE's and ICU's syntax, that finds something in
 * every text whose fold holds `folded'.  It may match others too.
 */
struct str fold_rough_regex(struct arena *, struct str folded);
