#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/fold.h"
#include "filter/terms/term.h"
#include "timerange/time_range.h"

/* In characters.  Shorter words are too much alike. */
#define ONE_TYPO_MIN 4
#define TWO_TYPOS_MIN 8

/* Ranks a match inside a value after any at its start, and two typos after one. */
#define FARTHER 1000000

struct str
term_fold(struct arena *arena, struct str text)
{
	return str_trim(fold_text(arena, text), STR_BLANKS);
}

struct term
term_new(struct arena *arena, struct str text, struct filter_node *target)
{
	struct term term = {
		.arena = arena, .text = text, .folded = term_fold(arena, text), .target = target
	};
	struct decimal number;

	if (decimal_parse(arena, term.folded, &number))
		term.number = json_number(arena, decimal_text(arena, &number));
	return term;
}

/* In the pattern, 9 stands for any digit. */
static bool
starts_like(struct str text, const char *pattern)
{
	for (size_t i = 0; pattern[i] != '\0'; i++)
		if (i == text.len ||
		    (pattern[i] == '9' ? !isdigit((unsigned char)text.ptr[i]) :
					 text.ptr[i] != pattern[i]))
			return false;
	return true;
}

bool
term_means_null(const struct term *term)
{
	return str_is(term->text, "<NULL>");
}

bool
term_suits(const struct term *term, const struct filter_node *node)
{
	if (term_means_null(term))
		return node->filter->kind == FILTER_SELECT;
	switch (column_stored_type(node->column)) {
	case GENERIC_NUMERIC:
		return term->number != NULL;
	case GENERIC_BOOLEAN:
		return str_is(term->folded, "true") || str_is(term->folded, "false");
	case GENERIC_TEMPORAL:
		return term->target != NULL || starts_like(term->folded, "9999-99");
	default:
		return true;
	}
}

static struct str
take_character(struct str *text)
{
	struct str first = str_first_characters(*text, 1);

	*text = str_slice(*text, first.len, text->len);
	return first;
}

/* A typo is a character added, dropped or changed, or two swapped. */
static bool
is_within(struct str a, struct str b, size_t typos)
{
	struct str rest_a = a, rest_b = b, first_a, first_b;

	do {
		a = rest_a;
		b = rest_b;
		if (a.len == 0 || b.len == 0)
			return str_count_characters(a.len > 0 ? a : b) <= typos;
		first_a = take_character(&rest_a);
		first_b = take_character(&rest_b);
	} while (str_eq(first_a, first_b));
	if (typos-- == 0)
		return false;
	if (is_within(rest_a, rest_b, typos) || is_within(a, rest_b, typos) ||
	    is_within(rest_a, b, typos))
		return true;
	return str_eq(take_character(&rest_a), first_b) &&
	    str_eq(take_character(&rest_b), first_a) && is_within(rest_a, rest_b, typos);
}

/* Of two values that are one typo away, the one with the term's own digits is likelier meant. */
static size_t
digits_apart(struct str a, struct str b)
{
	int surplus[10] = { 0 };
	size_t apart = 0;

	for (size_t i = 0; i < a.len; i++)
		if (isdigit((unsigned char)a.ptr[i]))
			surplus[a.ptr[i] - '0']++;
	for (size_t i = 0; i < b.len; i++)
		if (isdigit((unsigned char)b.ptr[i]))
			surplus[b.ptr[i] - '0']--;
	for (size_t i = 0; i < nitems(surplus); i++)
		apart += (size_t)abs(surplus[i]);
	return apart;
}

static enum match_kind
compare_near(struct str typed, struct str folded, size_t *distance)
{
	size_t length = str_count_characters(typed);
	size_t allowed = (size_t)(length >= ONE_TYPO_MIN) + (length >= TWO_TYPOS_MIN);

	/* No character takes more than four bytes. */
	if (allowed == 0 || folded.len > typed.len + 4 * allowed ||
	    typed.len > folded.len + 4 * allowed || !is_within(typed, folded, allowed))
		return MATCH_NONE;
	*distance = (is_within(typed, folded, 1) ? 0 : FARTHER) + digits_apart(typed, folded);
	return MATCH_NEAR;
}

static enum match_kind
kind_so_far(const struct term *term)
{
	return term->match_count > 0 ? term->matches[0].kind : MATCH_NONE;
}

bool
term_is_matched(const struct term *term)
{
	return kind_so_far(term) <= MATCH_PHRASE;
}

bool
term_is_exact(const struct term *term)
{
	return kind_so_far(term) == MATCH_EXACT;
}

bool
term_is_full(const struct term *term)
{
	return term_is_exact(term) && term->match_count == TERM_MAX_MATCHES;
}

void
term_mark_incomplete(struct term *term, enum reason reason)
{
	if (term->incomplete == REASON_NONE)
		term->incomplete = reason;
}

/* Every character outside ASCII counts as a letter. */
static bool
is_word_byte(char byte)
{
	return (unsigned char)byte >= 0x80 || isalnum((unsigned char)byte);
}

static bool
starts_word(struct str part, struct str text, bool must_end_it)
{
	const char *end = text.ptr + text.len;

	for (const char *at = text.ptr;
	     at < end && (at = memmem(at, (size_t)(end - at), part.ptr, part.len)) != NULL; at++)
		if ((at == text.ptr || !is_word_byte(at[-1])) &&
		    (!must_end_it || at + part.len == end || !is_word_byte(at[part.len])))
			return true;
	return false;
}

bool
term_is_word_of(struct str part, struct str text)
{
	return part.len > 0 && starts_word(part, text, true);
}

/* Two or three letters lie inside too many words to mean any of them. */
static bool
is_code(struct str folded)
{
	for (size_t i = 0; i < folded.len; i++)
		if (!islower((unsigned char)folded.ptr[i]))
			return false;
	return folded.len == 2 || folded.len == 3;
}

static enum match_kind
compare(const struct term *term, const struct filter_option *option, struct str folded,
    size_t *distance)
{
	const char *found;

	if (json_is(option->shown, JSON_NULL))
		return term_means_null(term) ? MATCH_EXACT : MATCH_NONE;
	if (json_is(option->shown, JSON_NUMBER))
		return term->number != NULL && str_eq(json_scalar_text(term->number), folded) ?
		    MATCH_EXACT :
		    MATCH_NONE;
	if (str_eq(term->folded, folded))
		return str_eq(term->text, option_text(option)) ? MATCH_EXACT : MATCH_FOLDED;
	if (kind_so_far(term) < MATCH_PARTIAL || json_is(option->shown, JSON_BOOL) ||
	    term->folded.len == 0 || folded.len == 0)
		return MATCH_NONE;
	if ((found = memmem(folded.ptr, folded.len, term->folded.ptr, term->folded.len)) != NULL) {
		if (is_code(term->folded) && !starts_word(term->folded, folded, false))
			return MATCH_NONE;
		*distance = folded.len + (found != folded.ptr ? FARTHER : 0);
		return MATCH_PARTIAL;
	}

	/* Times get no typo matching: the next day is one character away. */
	if (kind_so_far(term) < MATCH_NEAR || option->stored != option->shown)
		return MATCH_NONE;
	return compare_near(term->folded, folded, distance);
}

static bool
is_known(const struct term *term, const struct match *match)
{
	for (size_t i = 0; i < term->match_count; i++)
		if (term->matches[i].node == match->node &&
		    json_scalar_eq(
			term->arena, term->matches[i].option.stored, match->option.stored))
			return true;
	return false;
}

/* Equally near matches come in the dashboard's order, whichever filter was searched first. */
static bool
comes_after(const struct match *a, const struct match *b)
{
	return a->distance != b->distance ? a->distance > b->distance : a->node > b->node;
}

void
term_add_match(struct term *term, struct match match)
{
	size_t at;

	if (match.kind == MATCH_NONE || match.kind > kind_so_far(term))
		return;
	if (match.kind < kind_so_far(term))
		term->match_count = 0;
	for (at = term->match_count; at > 0 && comes_after(&term->matches[at - 1], &match); at--)
		continue;
	if (at == TERM_MAX_MATCHES || is_known(term, &match))
		return;
	term->match_count += term->match_count < TERM_MAX_MATCHES;
	memmove(&term->matches[at + 1], &term->matches[at],
	    (term->match_count - at - 1) * sizeof(match));
	match.option.stored = option_keep(term->arena, match.option.stored);
	match.option.shown = option_keep(term->arena, match.option.shown);
	term->matches[at] = match;
}

static void
compare_short_names(struct term *term, struct str folded, struct match *match)
{
	bool is_country;

	if (term->short_names.folded.ptr == NULL)
		term->short_names = short_names_of(term->arena, term->folded);
	is_country = short_names_share_country(&term->short_names, folded);
	if (!is_country && !short_names_share_initials(&term->short_names, folded))
		return;
	match->kind = MATCH_PARTIAL;
	match->short_name = is_country ? "country" : "initials";
	match->distance = !is_country;
}

void
term_compare(struct term *term, struct filter_node *node, const struct filter_option *option,
    struct str folded, bool offers_near)
{
	struct match match = { .node = node, .option = *option };

	match.kind = compare(term, option, folded, &match.distance);
	if (offers_near && match.kind >= MATCH_PARTIAL && kind_so_far(term) >= MATCH_PARTIAL &&
	    term->folded.len > 0 && json_is(option->shown, JSON_STRING))
		compare_short_names(term, folded, &match);
	match.is_in_word = match.kind == MATCH_PARTIAL && match.short_name == NULL &&
	    !term_is_word_of(term->folded, folded);
	if (match.kind != MATCH_NEAR || offers_near)
		term_add_match(term, match);
}

void
term_drop_weak_matches(struct term *term)
{
	size_t kept = 0;

	if (term->match_count == 0 || term->matches[0].short_name == NULL)
		return;
	for (size_t i = 0; i < term->match_count; i++)
		if (!term->matches[i].is_in_word)
			term->matches[kept++] = term->matches[i];
	term->match_count = kept;
}

void
term_read_period(struct term *term, struct filter_node *node)
{
	struct match match = { .node = node, .kind = MATCH_EXACT };
	struct str stored;

	if (time_range_from_caller(term->arena, term->text, &stored) != NULL &&
	    time_range_from_caller(term->arena, term->folded, &stored) != NULL)
		return;
	match.option.stored = match.option.shown = json_string(term->arena, stored);
	match.note = time_range_caveat(term->arena, stored);
	if (term->target == NULL)
		match.kind = MATCH_PHRASE;
	else if (!str_eq(stored, term->text) &&
	    str_eq(term_fold(term->arena, stored), term->folded))
		match.kind = MATCH_FOLDED;
	term_add_match(term, match);
}

enum term_status
term_status(const struct term *term)
{
	const struct match *first = term->matches;
	bool is_same = term_is_matched(term);

	if (is_same &&
	    (term->match_count > 1 ||
		(term->target == NULL && first->kind != MATCH_PHRASE &&
		    filter_is_inverse(first->node->filter))))
		return TERM_AMBIGUOUS;
	if (term->incomplete != REASON_NONE)
		return TERM_INCOMPLETE;
	if (is_same)
		return TERM_RESOLVED;
	if (term->match_count > 0 &&
	    (first->short_name != NULL || (first->kind == MATCH_NEAR && term->match_count == 1)))
		return TERM_NEEDS_CONFIRMATION;
	return TERM_NOT_FOUND;
}

struct str
term_filter_name(const struct filter_node *node)
{
	struct str name = json_get_str(node->filter->saved, "name");

	return name.len > 0 ? name : node->filter->id;
}

const char *
term_status_name(enum term_status status)
{
	static const char *const names[] = { "resolved", "ambiguous", "needs_confirmation",
		"not_found", "incomplete" };

	return names[status];
}

const char *
match_name(const struct match *match)
{
	static const char *const kinds[] = { "exact", "folded", "phrase", "partial", "near" };

	return match->short_name != NULL ? match->short_name : kinds[match->kind];
}
