libfacet_a_SOURCES += \
	src/extension/bundle.c src/extension/bundle.h \
	src/extension/shelf.h

# Child servers.
libfacet_a_SOURCES += src/extension/children.h

# Modules.
libfacet_a_SOURCES += src/extension/modules.h

# The host of Superset's own extensions.
