#include "filter/terms/short_name.h"

#include <ctype.h>

#include "base/fold.h"

struct letters {
	char text[INITIALS_MAX];
	size_t count;
};

/* "uk" or "u.k."; none for any other text. */
static struct letters
letters_of(struct str text)
{
	struct letters letters = { 0 };

	for (size_t i = 0; i < text.len; i++) {
		if (text.ptr[i] == '.')
			continue;
		if (!islower((unsigned char)text.ptr[i]) || letters.count == INITIALS_MAX)
			return (struct letters){ 0 };
		letters.text[letters.count++] = text.ptr[i];
	}
	return letters;
}

/* Small words may be skipped, and the "City" of NYC is often not stored. */
static bool
are_initials(struct letters letters, struct str name)
{
	static const char *const small_words[] = { "of", "and", "the", "de", "&", NULL };
	struct str word;
	size_t at = 0;

	if (letters.count < 2)
		return false;
	while (str_next_word(&name, " -,.", &word)) {
		if (at < letters.count && word.ptr[0] == letters.text[at])
			at++;
		else if (str_index(word, small_words) < 0)
			return false;
	}
	return at == letters.count ||
	    (at >= 2 && at + 1 == letters.count && letters.text[at] == 'c');
}

/* A code or a name is surer than initials: SA is Saudi Arabia, not South Africa. */
static const char *const *
find_country(struct arena *scratch, struct str folded)
{
	struct letters letters = letters_of(folded);
	const char *const *by_initials = NULL;

	for (size_t i = 0; i < country_count; i++) {
		for (size_t j = 0; j < COUNTRY_SPELLINGS; j++) {
			struct str spelling;

			if (countries[i][j] == NULL)
				continue;
			spelling = fold_text(scratch, str_from(countries[i][j]));
			if (str_eq(spelling,
				j < COUNTRY_CODES ? (struct str){ letters.text, letters.count } :
						    folded))
				return countries[i];
			if (j == COUNTRY_CODES && by_initials == NULL &&
			    are_initials(letters, spelling))
				by_initials = countries[i];
		}
		arena_clear(scratch);
	}
	return by_initials;
}

struct short_names
short_names_of(struct arena *arena, struct str folded)
{
	const char *const *country = find_country(arena_child(arena), folded);
	struct short_names names = { .folded = folded };

	for (size_t i = 0; country != NULL && i < COUNTRY_SPELLINGS; i++)
		if (country[i] != NULL)
			names.country[i] = fold_text(arena, str_from(country[i]));
	return names;
}

bool
short_names_share_country(const struct short_names *names, struct str folded)
{
	for (size_t i = 0; i < COUNTRY_SPELLINGS; i++)
		if (folded.len > 0 && str_eq(names->country[i], folded))
			return true;
	return false;
}

bool
short_names_share_initials(const struct short_names *names, struct str folded)
{
	return are_initials(letters_of(names->folded), folded) ||
	    are_initials(letters_of(folded), names->folded);
}
