bin_SCRIPTS += facetd-import
dist_man_MANS += man/facetd-import.8
importer = src/import/site_changes.py src/import/config_draft.py src/import/facetd_import.py
EXTRA_DIST += $(importer)
CLEANFILES += facetd-import

# The modules are joined into one file, to be copied into a container. It must run on Python 3.9.
facetd-import: $(importer) src/chart/type_list.h
	$(AM_V_GEN)types=$$(sed -n 's/^CHART_TYPE(\(.*\))$$/\1/p' $(srcdir)/src/chart/type_list.h | xargs) && \
	(cd $(srcdir) && sed -e '1i#!/usr/bin/env python3' -e "s/%CHART_TYPES%/$$types/" \
	    -e '/^from config_draft import/,/^$$/d' $(importer)) >$@.tmp && \
	chmod +x $@.tmp && mv -f $@.tmp $@
