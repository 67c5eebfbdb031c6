libfacet_a_SOURCES += \
	src/mcp/args.c src/mcp/args.h \
	src/mcp/args_import.c src/mcp/args_import.h \
	src/mcp/args_schema.c \
	src/mcp/ask.h \
	src/mcp/audit.c src/mcp/audit.h \
	src/mcp/capability.c src/mcp/capability.h \
	src/mcp/client.c src/mcp/client.h \
	src/mcp/client_http.c \
	src/mcp/client_link.h \
	src/mcp/client_open.c \
	src/mcp/client_stderr.c src/mcp/client_stderr.h \
	src/mcp/client_stdio.c \
	src/mcp/completion.c \
	src/mcp/content.c src/mcp/content.h \
	src/mcp/exchange.c src/mcp/exchange.h \
	src/mcp/http.c \
	src/mcp/http_settings.c src/mcp/http_settings.h \
	src/mcp/interview.c src/mcp/interview.h \
	src/mcp/limits.h \
	src/mcp/listen.c \
	src/mcp/listing.c \
	src/mcp/message.c src/mcp/message.h \
	src/mcp/methods.c src/mcp/methods.h \
	src/mcp/mirror.c src/mcp/mirror.h \
	src/mcp/notify.c src/mcp/notify.h \
	src/mcp/oauth.c src/mcp/oauth.h \
	src/mcp/prompts.c src/mcp/prompts.h \
	src/mcp/quota.c src/mcp/quota.h \
	src/mcp/registry.c src/mcp/registry.h \
	src/mcp/resources.c src/mcp/resources.h \
	src/mcp/revision.c src/mcp/revision.h \
	src/mcp/seal.c src/mcp/seal.h \
	src/mcp/server.c src/mcp/server.h \
	src/mcp/session.c src/mcp/session.h \
	src/mcp/stdio.c \
	src/mcp/streamable.c src/mcp/streamable.h \
	src/mcp/subscriber.c src/mcp/subscriber.h \
	src/mcp/tools.c \
	src/mcp/transport.h \
	src/mcp/uri_template.c src/mcp/uri_template.h
