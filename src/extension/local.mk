libfacet_a_SOURCES += \
	src/extension/bundle.c src/extension/bundle.h \
	src/extension/shelf.h

# Child servers.
libfacet_a_SOURCES += src/extension/children.h

# Modules.
libfacet_a_SOURCES += src/extension/modules.h

# The host of Superset's own extensions.
bin_SCRIPTS += facetd-python-host
dist_man_MANS += man/facetd-python-host.8
EXTRA_DIST += src/extension/python_host.py \
	examples/python/example_extension.py examples/python/mcp.json
CLEANFILES += facetd-python-host

facetd-python-host: src/extension/python_host.py
	$(AM_V_GEN)$(INSTALL_SCRIPT) $(srcdir)/src/extension/python_host.py $@
