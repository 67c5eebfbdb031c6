#include <ctype.h>

#include "desktop/keys.h"

#define FUNCTION_KEYS 12
#define F1 112

enum modifier {
	ALT = 1,
	CONTROL = 2,
	META = 4,
	SHIFT = 8,
};

static const struct {
	struct desktop_key key;
	const char *aliases[2];
} named[] = {
	{ { "Alt", "AltLeft", 18, ALT, NULL }, { "option" } },
	{ { "Control", "ControlLeft", 17, CONTROL, NULL }, { "ctrl" } },
	{ { "Meta", "MetaLeft", 91, META, NULL }, { "cmd", "command" } },
	{ { "Shift", "ShiftLeft", 16, SHIFT, NULL }, { 0 } },
	{ { "Enter", "Enter", 13, 0, "\r" }, { "return", "\n" } },
	{ { " ", "Space", 32, 0, " " }, { "space" } },
	{ { "Escape", "Escape", 27, 0, NULL }, { "esc" } },
	{ { "Tab", "Tab", 9, 0, NULL }, { 0 } },
	{ { "Backspace", "Backspace", 8, 0, NULL }, { 0 } },
	{ { "Delete", "Delete", 46, 0, NULL }, { 0 } },
	{ { "PageUp", "PageUp", 33, 0, NULL }, { 0 } },
	{ { "PageDown", "PageDown", 34, 0, NULL }, { 0 } },
	{ { "End", "End", 35, 0, NULL }, { 0 } },
	{ { "Home", "Home", 36, 0, NULL }, { 0 } },
	{ { "ArrowLeft", "ArrowLeft", 37, 0, NULL }, { "left" } },
	{ { "ArrowUp", "ArrowUp", 38, 0, NULL }, { "up" } },
	{ { "ArrowRight", "ArrowRight", 39, 0, NULL }, { "right" } },
	{ { "ArrowDown", "ArrowDown", 40, 0, NULL }, { "down" } },
};

/* The rest of a US keyboard: each key's character, and that with Shift. */
static const struct {
	const char *pair, *code;
	int number;
} marks[] = { { ";:", "Semicolon", 186 }, { "=+", "Equal", 187 }, { ",<", "Comma", 188 },
	{ "-_", "Minus", 189 }, { ".>", "Period", 190 }, { "/?", "Slash", 191 },
	{ "`~", "Backquote", 192 }, { "[{", "BracketLeft", 219 }, { "\\|", "Backslash", 220 },
	{ "]}", "BracketRight", 221 }, { "'\"", "Quote", 222 } };

static const char above_digits[] = ")!@#$%^&*(";

static struct desktop_key
key_of_character(struct arena *arena, char character)
{
	const char *text = arena_printf(arena, "%c", character),
		   *above = strchr(above_digits, character);
	int number = above != NULL ? '0' + (int)(above - above_digits) : toupper(character);

	for (size_t i = 0; i < nitems(marks); i++)
		if (strchr(marks[i].pair, character) != NULL)
			return (
			    struct desktop_key){ text, marks[i].code, marks[i].number, 0, text };
	return (struct desktop_key){ text,
		arena_printf(arena, "%s%c", isdigit(number) ? "Digit" : "Key", number), number, 0,
		text };
}

bool
key_find(struct arena *arena, struct str name, struct desktop_key *key)
{
	int64_t number;

	for (size_t i = 0; i < nitems(named); i++) {
		bool is_it = str_is_nocase(name, named[i].key.name);

		for (size_t j = 0; j < nitems(named[i].aliases) && named[i].aliases[j] != NULL; j++)
			is_it |= str_is_nocase(name, named[i].aliases[j]);
		if (is_it) {
			*key = named[i].key;
			return true;
		}
	}
	if (name.len == 1 && isgraph((unsigned char)name.ptr[0])) {
		*key = key_of_character(arena, name.ptr[0]);
		return true;
	}
	if (!str_starts_nocase(name, "f") || !str_to_int(str_slice(name, 1, name.len), &number) ||
	    number < 1 || number > FUNCTION_KEYS)
		return false;
	*key = (struct desktop_key){ .name = arena_printf(arena, "F%d", (int)number),
		.number = F1 + (int)number - 1 };
	key->code = key->name;
	return true;
}

static char
shifted(char character)
{
	for (size_t i = 0; i < nitems(marks); i++)
		if (marks[i].pair[0] == character)
			return marks[i].pair[1];
	return (char)(isdigit(character) ? above_digits[character - '0'] : toupper(character));
}

static bool
dispatch(struct desktop_call *call, struct desktop_key key, int modifiers, bool is_down)
{
	struct json *params = json_new_object(call->arena);
	bool types = is_down && key.text != NULL && (modifiers & ~SHIFT) == 0;

	if ((modifiers & SHIFT) != 0 && key.text != NULL && isgraph(key.text[0]))
		key.name = key.text = arena_printf(call->arena, "%c", shifted(key.text[0]));
	json_put_cstr(params, "type", types ? "keyDown" : is_down ? "rawKeyDown" : "keyUp");
	json_put_cstr(params, "key", key.name);
	json_put_cstr(params, "code", key.code);
	json_put_int(params, "windowsVirtualKeyCode", key.number);
	json_put_int(params, "modifiers", modifiers);
	if (types)
		json_put_cstr(params, "text", key.text);
	return page_command(call, "Input.dispatchKeyEvent", params) != NULL;
}

bool
keys_press_together(struct desktop_call *call, const struct desktop_key *keys, size_t count)
{
	int held = 0;

	for (size_t i = 0; i < count; i++)
		if (keys[i].modifier != 0 &&
		    !dispatch(call, keys[i], held |= keys[i].modifier, true))
			return false;
	for (size_t i = 0; i < count; i++)
		if (keys[i].modifier == 0 &&
		    !(dispatch(call, keys[i], held, true) && dispatch(call, keys[i], held, false)))
			return false;
	for (size_t i = count; i-- > 0;)
		if (keys[i].modifier != 0 &&
		    !dispatch(call, keys[i], held &= ~keys[i].modifier, false))
			return false;
	return true;
}

static bool
insert(struct desktop_call *call, struct str text)
{
	return text.len == 0 ||
	    page_command(call, "Input.insertText", cdp_param(call->arena, "text", text)) != NULL;
}

/* Characters that have no key are inserted in runs, as an input method would do. */
bool
keys_type(struct desktop_call *call, struct str text)
{
	size_t start = 0;
	struct desktop_key key;

	for (size_t i = 0; i < text.len; i++) {
		bool is_return = text.ptr[i] == '\r' && i + 1 < text.len && text.ptr[i + 1] == '\n';

		if (!is_return && !key_find(call->arena, str_slice(text, i, i + 1), &key))
			continue;
		if (!insert(call, str_slice(text, start, i)) ||
		    (!is_return && !keys_press_together(call, &key, 1)))
			return false;
		start = i + 1;
	}
	return insert(call, str_slice(text, start, text.len));
}

bool
keys_command(struct desktop_call *call, const char *command)
{
	struct json *params = cdp_param(call->arena, "type", STR("rawKeyDown"));

	json_push_cstr(json_put_array(params, "commands"), command);
	return page_command(call, "Input.dispatchKeyEvent", params) != NULL;
}
