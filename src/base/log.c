#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/log.h"
#include "base/log_output.h"

#define MESSAGE_MAX 2048
#define RATE_LIMIT_LINES 50
#define RATE_LIMIT_MS 10000

const char *const log_level_names[] = { "debug", "info", "warning", "error", NULL };
const char *const log_format_names[] = { "text", "json", NULL };

static enum log_level threshold = LOG_LEVEL_INFO;
static enum log_format line_format;
static const char *call_id;

void
log_set_level(enum log_level level)
{
	threshold = level;
}

void
log_set_format(enum log_format format)
{
	line_format = format;
}

void
log_set_call(const char *id)
{
	call_id = id;
}

/* Bytes that are no UTF-8 are escaped too, since they would spoil a line of JSON. */
static struct str
escaped(struct arena *arena, struct str message)
{
	unsigned char last = str_is_utf8(message) ? 0xff : 0x7f;
	struct buf out = { .arena = arena };

	for (size_t i = 0; i < message.len; i++) {
		unsigned char byte = (unsigned char)message.ptr[i];

		if (byte < 0x20 || byte == 0x7f || byte > last)
			buf_printf(&out, "\\x%02x", byte);
		else
			buf_putc(&out, (char)byte);
	}
	return buf_str(&out);
}

static void
write_text(struct buf *line, const char *now, enum log_level level, struct str message,
    const struct json *fields)
{
	const struct str head[] = { str_from(now), STR(" "), str_from(log_level_names[level]),
		STR(": "), message };

	for (size_t i = 0; i < nitems(head); i++)
		buf_add(line, head[i]);
	JSON_FOREACH (field, fields) {
		buf_putc(line, ' ');
		buf_add(line, field->key);
		buf_putc(line, '=');
		json_write(line, field->value);
	}
	if (call_id != NULL) {
		buf_puts(line, " call=");
		buf_puts(line, call_id);
	}
}

static void
write_json(struct buf *line, const char *now, enum log_level level, struct str message,
    const struct json *fields)
{
	struct json *record = json_new_object(line->arena);

	json_put_cstr(record, "time", now);
	json_put_cstr(record, "level", log_level_names[level]);
	json_put_str(record, "message", message);
	JSON_FOREACH (field, fields)
		json_add(record, field->key, field->value);
	json_put_given_cstr(record, "call", call_id);
	json_write(line, record);
}

static void
write_line(enum log_level level, const char *message, const struct json *fields)
{
	struct buf line = { .arena = arena_new() };
	char now[CLOCK_ISO_SIZE];

	(line_format == LOG_FORMAT_JSON ? write_json : write_text)(
	    &line, clock_iso_now(now), level, escaped(line.arena, str_from(message)), fields);
	buf_putc(&line, '\n');
	log_output_add(buf_str(&line), level >= LOG_LEVEL_WARNING);
	arena_free(line.arena);
}

void
log_at(enum log_level level, const char *format, ...)
{
	char message[MESSAGE_MAX];
	va_list args;

	if (level < threshold)
		return;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	write_line(level, message, NULL);
}

static bool
is_within_limit(struct log_rate_limit *rate_limit)
{
	if (clock_ms() >= rate_limit->renewal_ms) {
		rate_limit->renewal_ms = clock_ms() + RATE_LIMIT_MS;
		rate_limit->written = 0;
	}
	return rate_limit->written++ < RATE_LIMIT_LINES || threshold == LOG_LEVEL_DEBUG;
}

void
log_within_limit(struct log_rate_limit *rate_limit, enum log_level level, const char *format, ...)
{
	char message[MESSAGE_MAX];
	va_list args;

	if (level < threshold)
		return;
	if (!is_within_limit(rate_limit)) {
		rate_limit->left_out++;
		return;
	}
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	if (rate_limit->left_out > 0)
		log_at(level, "%s (%zu such lines were left out)", message, rate_limit->left_out);
	else
		write_line(level, message, NULL);
	rate_limit->left_out = 0;
}

void
log_record(const char *message, const struct json *fields)
{
	write_line(LOG_LEVEL_INFO, message, fields);
}

/* Without allocating, since memory may be what has run out. */
void
log_fatal(const char *error)
{
	char now[CLOCK_ISO_SIZE];

	log_output_flush();
	fprintf(stderr, "%s error: fatal: %s\n", clock_iso_now(now), error);
	abort();
}
